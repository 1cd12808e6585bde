//! Waiting for a screen to come to rest.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tracelode_core::trace::Widget;
use tracelode_formats::ScreenTree;

use super::{Attempt, pause};
use crate::{Fault, Options};

pub struct Settler {
    settle: Duration,
    timeout: Duration,
    pause: Duration,
    /// No tree says whether a bar is indeterminate. One that outlasted a whole wait shows a value, such as a quota.
    gauges: FxHashSet<BarName>,
}

/// A bar's id and its left and right edge, which stay when a list scrolls.
type BarName = (Option<String>, i32, i32);

impl Settler {
    pub fn new(options: &Options) -> Self {
        let (settle, timeout) = (options.settle, options.timeout);
        Settler { settle, timeout, pause: pause(options), gauges: FxHashSet::default() }
    }

    /// The first screen that repeats and is not loading, or else the last one. If there is none, it tries for as
    /// long as an action may take.
    pub fn wait(&mut self, mut look: impl FnMut() -> Result<Attempt, Fault>) -> Result<Attempt, Fault> {
        let start = Instant::now();
        let mut last: Option<ScreenTree> = None;
        loop {
            let attempt = look()?;
            let is_late = start.elapsed() >= self.settle;
            match attempt {
                Ok(screen) => {
                    let is_still = last.as_ref() == Some(&screen);
                    if is_still && is_late {
                        self.gauges.extend(indicators(&screen).filter_map(bar_name));
                    }
                    if is_late || (is_still && !self.is_loading(&screen)) {
                        return Ok(Ok(screen));
                    }
                    last = Some(screen);
                }
                Err(cause) if start.elapsed() >= self.timeout || (is_late && last.is_some()) => {
                    return Ok(last.ok_or(cause));
                }
                Err(_) => {}
            }
            sleep(self.pause);
        }
    }

    fn is_loading(&self, screen: &ScreenTree) -> bool {
        indicators(screen).any(|widget| bar_name(widget).is_none_or(|name| !self.gauges.contains(&name)))
    }
}

fn indicators(tree: &ScreenTree) -> impl Iterator<Item = &Widget> {
    let screen = tree.layout.screen();
    let has_area = |widget: &&Widget| widget.bounds[0] < widget.bounds[2] && widget.bounds[1] < widget.bounds[3];
    screen.indicators().map(move |idx| screen.widget(idx)).filter(has_area)
}

/// `None` for a spinner, which is about as high as it is wide.
fn bar_name(widget: &Widget) -> Option<BarName> {
    let [x1, y1, x2, y2] = widget.bounds;
    (x1.abs_diff(x2) / 2 > y1.abs_diff(y2)).then(|| (widget.resource_id.clone(), x1, x2))
}

#[cfg(test)]
mod tests {
    use super::super::read_screen;
    use super::*;

    fn showing(class: &str, width: u32) -> Attempt {
        read_screen(&format!(r#"<hierarchy><node class="{class}" bounds="[0,0][{width},50]"/></hierarchy>"#))
    }

    /// How many looks a wait takes that is shown `first` three times, and then a button.
    fn looks(settler: &mut Settler, first: &Attempt) -> usize {
        let mut looks = 0;
        let look = || {
            looks += 1;
            Ok(if looks <= 3 { first.clone() } else { showing("Button", 50) })
        };
        settler.wait(look).unwrap().unwrap();
        looks
    }

    #[test]
    fn a_bar_that_outlasted_a_wait_is_not_waited_for_again_but_a_spinner_is() {
        let long = Duration::from_secs(60);
        for (width, looks_afterwards) in [(500, 2), (50, 5)] {
            let screen = showing("android.widget.ProgressBar", width);
            let mut settler = Settler { settle: long, pause: Duration::ZERO, ..Settler::new(&Options::default()) };
            assert_eq!(looks(&mut settler, &screen), 5);
            settler.settle = Duration::from_millis(300);
            assert_eq!(settler.wait(|| Ok(screen.clone())), Ok(screen.clone()));
            settler.settle = long;
            assert_eq!(looks(&mut settler, &screen), looks_afterwards);
        }
    }

    #[test]
    fn a_screen_that_never_rests_is_taken_as_it_last_was() {
        let mut settler = Settler::new(&Options { settle: Duration::from_millis(50), ..Options::default() });
        let mut width = 0;
        let screen = settler.wait(|| {
            width += 1;
            Ok(showing("Clock", width))
        });
        assert_eq!(screen, Ok(showing("Clock", width)));
    }
}
