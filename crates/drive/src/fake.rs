//! A device for tests: a counter with a button, which misbehaves as it is told.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use tracelode_core::trace::{Input, Layout};
use tracelode_device::{App, Device, Fault, Observation};

use super::{Screenshots, Session, Source};

/// Counted over all the times that the device is opened.
#[derive(Default)]
pub(crate) struct Calls {
    pub opens: AtomicUsize,
    pub inputs: AtomicUsize,
    pub looks: AtomicUsize,
    pub pictures: AtomicUsize,
}

/// Each function is given the number of the call, from 1.
#[derive(Clone, Copy)]
pub(crate) struct Script {
    pub input_fails: fn(usize) -> Option<Fault>,
    pub look_fails: fn(usize) -> Option<Fault>,
    /// Whether a tap shows only at the second look.
    pub is_slow: fn(usize) -> bool,
    pub package: &'static str,
}

impl Default for Script {
    fn default() -> Self {
        Script { input_fails: |_| None, look_fails: |_| None, is_slow: |_| false, package: "counter" }
    }
}

struct Counter {
    script: Script,
    calls: Arc<Calls>,
    count: usize,
    is_behind: bool,
}

impl Script {
    pub fn open(self) -> (Session, Arc<Calls>) {
        let calls = Arc::new(Calls::default());
        let counted = Arc::clone(&calls);
        let open = Arc::new(move || {
            counted.opens.fetch_add(1, SeqCst);
            Ok(Box::new(Counter { script: self, calls: Arc::clone(&counted), count: 0, is_behind: false })
                as Box<dyn Device>)
        });
        let source = Source {
            url: "fake:".into(),
            is_repeatable: true,
            build: None,
            screenshots: Screenshots::All,
            keeps_trees: true,
            preparation: Default::default(),
            open,
        };
        (Session::open(source).unwrap(), calls)
    }
}

impl Device for Counter {
    fn app(&self) -> App {
        App { name: "counter".into(), package: "counter".into(), build: None, site: None }
    }

    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        // Runs that are alike would be one in the lake.
        self.count = (seed % 1_000_000) as usize;
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation, Fault> {
        (self.script.look_fails)(self.calls.looks.fetch_add(1, SeqCst) + 1).map_or(Ok(()), Err)?;
        let shown = self.count - usize::from(std::mem::take(&mut self.is_behind));
        let layout = Layout::sketch(&format!("Frame\n Text \"{shown}\"\n Button #add +click\n Button #idle +click"));
        Ok(Observation { package: self.script.package.into(), layout, ..Observation::default() })
    }

    fn perform(&mut self, input: &Input) -> Result<(), Fault> {
        let nth = self.calls.inputs.fetch_add(1, SeqCst) + 1;
        (self.script.input_fails)(nth).map_or(Ok(()), Err)?;
        if *input == Input::Touch(2) {
            (self.count, self.is_behind) = (self.count + 1, (self.script.is_slow)(nth));
        }
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        self.calls.pictures.fetch_add(1, SeqCst);
        Ok(None)
    }
}
