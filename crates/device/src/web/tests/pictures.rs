use super::*;

#[test]
#[ignore = "needs Chromium"]
fn a_picture_shows_the_screen_that_it_was_ordered_for() {
    let page = |colour: &str, other: &str| {
        format!(
            "<body style='background:{colour}'><button id=paint onclick=\"document.body.style.background='lime'\">a</button><a id=go href={other}>b</a>"
        )
    };
    let mut tab = Tab::with(&[("/", &page("red", "/blue")), ("/blue", &page("blue", "/"))], &Options::default());
    for (next, channel) in [("paint", 0), ("go", 1), ("go", 2), ("go", 0), ("paint", 2), ("go", 1)].repeat(4) {
        assert!(tab.browser.order_picture());
        let picture = tab.touch(next).browser.collect_picture().unwrap();
        let pixel = image::load_from_memory(&picture).unwrap().to_rgb8().get_pixel(600, 400).0;
        assert!((0..3).all(|it| (pixel[it] > 128) == (it == channel)), "{pixel:?} before {next}");
    }
}
