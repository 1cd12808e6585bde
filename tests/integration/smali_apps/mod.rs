//! Small Android apps in smali, assembled to real APKs with Debian's `smali` and `aapt`.
//!
//! In an app's text, `CLASS Name extends a.B implements c.D` starts a class of the package `t` with a plain constructor,
//! `ON name(descriptor)` starts a public method with ten locals and `END` ends it, `NEW v0 Name` makes an object,
//! `SECRET v0` reads a source, and `LEAK v0` writes a sink. `STRING`, `OBJECT` and `CREATE` abbreviate what they suggest.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

const FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";
const ANDROID: &str = r#"xmlns:android="http://schemas.android.com/apk/res/android""#;

#[derive(Deserialize)]
struct Suite {
    apps: Vec<App>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct App {
    pub name: String,
    pub category: String,
    pub leaks: usize,
    pub smali: String,
    /// Beside the activity `Main`.
    #[serde(default)]
    components: String,
    /// The children of its layout. The first with an id has 0x7f030000.
    #[serde(default)]
    layout: String,
}

pub fn suite() -> Vec<App> {
    toml::from_str::<Suite>(include_str!("suite.toml")).unwrap().apps
}

pub fn app(name: &str) -> App {
    suite().into_iter().find(|app| app.name == name).unwrap()
}

fn descriptor(class: &str) -> String {
    format!("L{}{};", if class.contains('.') { "" } else { "t/" }, class.replace('.', "/"))
}

/// The text of each class.
fn classes(text: &str) -> Vec<String> {
    let mut classes: Vec<String> = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let expanded = match line.split(' ').collect::<Vec<_>>()[..] {
            ["CLASS", name, ref rest @ ..] => {
                let after = |word| rest.iter().position(|it| *it == word).map(|at| descriptor(rest[at + 1]));
                let parent = after("extends").unwrap_or(descriptor("java.lang.Object"));
                let interface = after("implements").map(|it| format!(".implements {it}")).unwrap_or_default();
                classes.push(String::new());
                format!(
                    ".class public Lt/{name};\n.super {parent}\n.source \"{name}.java\"\n{interface}
                    .method public constructor <init>()V\n.registers 1\ninvoke-direct {{p0}}, {parent}-><init>()V\nreturn-void\n.end method"
                )
            }
            ["ON", ref method @ ..] => format!(".method public {}\n.locals 10", method.join(" ")),
            ["END"] => "return-void\n.end method".to_owned(),
            ["SECRET", to] => format!(
                ".line {number}\nconst/4 v9, 0\ninvoke-virtual {{v9}}, Landroid/telephony/TelephonyManager;->getDeviceId()Ljava/lang/String;\nmove-result-object {to}"
            ),
            ["LEAK", from] => format!(
                ".line {number}\nconst-string v9, \"tag\"\ninvoke-static {{v9, {from}}}, Landroid/util/Log;->i(Ljava/lang/String;Ljava/lang/String;)I"
            ),
            ["NEW", to, class] => {
                format!("new-instance {to}, {0}\ninvoke-direct {{{to}}}, {0}-><init>()V", descriptor(class))
            }
            _ => line.to_owned(),
        };
        let expanded =
            expanded.replace("CREATE", "onCreate(Landroid/os/Bundle;)V").replace("STRING", "Ljava/lang/String;");
        classes
            .last_mut()
            .into_iter()
            .for_each(|class| *class += &(expanded.replace("OBJECT", "Ljava/lang/Object;") + "\n"));
    }
    classes
}

pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {errors}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

impl App {
    /// Its last `apart` classes go into a second DEX file.
    pub fn build(&self, folder: &Path, apart: usize) -> PathBuf {
        let (work, apk) = (folder.join(format!("{}.work", self.name)), folder.join(format!("{}.apk", self.name)));
        let write = |path: String, text: &str| {
            fs::create_dir_all(work.join(&path).parent().unwrap()).unwrap();
            fs::write(work.join(path), text).unwrap();
        };
        let classes = classes(&self.smali);
        for (nth, class) in classes.iter().enumerate() {
            write(format!("classes{}/{nth}.smali", if nth + apart < classes.len() { "" } else { "2" }), class);
        }
        let manifest = format!(
            r#"<manifest {ANDROID} package="t.{}" android:versionName="1.0"><application><activity android:name="t.Main"/>{}</application></manifest>"#,
            self.name, self.components
        );
        write("AndroidManifest.xml".into(), &manifest);
        write("res/layout/main.xml".into(), &format!("<LinearLayout {ANDROID}>{}</LinearLayout>", self.layout));
        let command = |program: &str, args: &[&str]| {
            run(Command::new(program).args(args).current_dir(&work).env_remove("JAVA_TOOL_OPTIONS"))
        };
        let path = apk.to_str().unwrap();
        command("aapt", &["package", "-f", "-M", "AndroidManifest.xml", "-S", "res", "-I", FRAMEWORK, "-F", path]);
        for dex in &["classes", "classes2"][..1 + apart.min(1)] {
            command("smali", &["assemble", "--jobs", "1", "--output", &format!("{dex}.dex"), dex]);
            command("aapt", &["add", path, &format!("{dex}.dex")]);
        }
        fs::remove_dir_all(work).unwrap();
        apk
    }
}
