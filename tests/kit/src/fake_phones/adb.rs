//! Sets up the script `adb.sh`, whose whole state is the files of one folder.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{LAUNCHER, PACKAGE, STACK, android_screen, picture};

pub struct FakeAdb(TempDir);

impl FakeAdb {
    /// One device, `fake-1`, that has this API level and shows its launcher.
    pub fn new(sdk: u32) -> Self {
        let fake = FakeAdb(tempfile::tempdir().unwrap());
        // A program that this process wrote could not be run while another of its threads forks.
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/fake_phones/adb.sh");
        std::os::unix::fs::symlink(script, fake.program()).unwrap();
        for screen in ["Main", "Second", "Loading", "Home"] {
            fake.set(&format!("{screen}.xml"), android_screen(screen));
        }
        fake.set("devices", "fake-1\tdevice\n").set("sdk", sdk.to_string()).set("screen", "Home");
        fake.set("package", PACKAGE).set("launcher", LAUNCHER).set("stack", STACK).set("picture", picture());
        fake.set("details", format!("Packages:\n  Package [{PACKAGE}] (1f):\n    versionName=1.4 beta\n"));
        fake
    }

    pub fn program(&self) -> PathBuf {
        self.0.path().join("adb")
    }

    pub fn set(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    pub fn get(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    /// How many commands had these words in them.
    pub fn calls(&self, words: &str) -> usize {
        self.get("calls").lines().filter(|call| call.contains(words)).count()
    }

    /// Adds lines to the log. Each gets the present time in front.
    pub fn log(&self, lines: &str) {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let lines: String = lines.lines().map(|line| format!("{now:19}.000000 {line}\n")).collect();
        self.set("log", self.get("log") + &lines);
    }
}

impl Drop for FakeAdb {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.get("rejected"), "", "adb or the device would not know these");
            assert_eq!(self.get("dump"), "", "a dump was left on the device");
        }
    }
}
