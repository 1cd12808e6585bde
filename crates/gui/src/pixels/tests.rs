use proptest::prelude::{Strategy as Values, any, prop};
use proptest::{prop_assert, prop_assert_eq, prop_oneof, proptest};
use tracelode_core::trace::{Direction, Point};

use super::regions::target_at;
use super::*;

const WHITE: [u8; 3] = [255; 3];
const BLUE: [u8; 3] = [40, 84, 170];
const RED: [u8; 3] = [197, 34, 31];
const BUTTON: [i32; 4] = [48, 96, 144, 144];
const OTHER: [i32; 4] = [48, 320, 144, 368];

fn painted((width, height): (usize, usize), boxes: &[([i32; 4], [u8; 3])]) -> Picture {
    let pixel = |idx: usize| {
        let point = ((idx % width) as i32, (idx / width) as i32);
        let [red, green, blue] = boxes.iter().rfind(|(it, _)| rect::Rect(*it).has(point)).map_or(WHITE, |it| it.1);
        [red, green, blue, 255]
    };
    Picture::new(width, height, (0..width * height).flat_map(pixel).collect()).unwrap()
}

fn phone(boxes: &[([i32; 4], [u8; 3])]) -> Picture {
    painted((360, 640), boxes)
}

/// Strokes like the letters of a word.
fn word((x, y): Point, letters: i32) -> Vec<([i32; 4], [u8; 3])> {
    (0..letters).map(|nth| ([x + 7 * nth, y, x + 7 * nth + 3, y + 9], [0; 3])).collect()
}

fn teach(agent: &mut Agent, input: Input, pictures: [&Picture; 3]) {
    let [before, after, later] = pictures.map(|picture| agent.perceive(picture));
    agent.learn(&Transition { before, input, after, later, coverage: None });
}

fn plain_belief(agent: &Agent, picture: &Picture, point: Point) -> Option<f32> {
    let (Agent::Plain(plain), screen) = (agent, agent.perceive(picture)) else { panic!() };
    plain.belief(&screen, screen.grid.cell_at(point))
}

fn improved_belief(agent: &mut Agent, picture: &Picture, point: Point) -> Option<f32> {
    let screen = agent.perceive(picture);
    let Agent::Improved(region_agent) = agent else { panic!() };
    let bounds = screen.regions[target_at(&screen.regions, point)].bounds.0;
    region_agent.beliefs(&screen).iter().find(|belief| belief.bounds == bounds).map(|belief| belief.responds)
}

#[test]
fn the_grid_is_the_thesis_s() {
    let grid = Grid::over((1080, 1920));
    assert_eq!((grid.cells(), grid.centre(0), grid.centre(21)), (21 * 38, (25, 25), (25, 75)));
}

#[test]
fn a_tap_teaches_the_flooded_squares_by_the_thesis_s_formula() {
    let (home, next) = (phone(&[(BUTTON, BLUE), (OTHER, BLUE)]), phone(&[]));
    let mut agent = Agent::of(Strategy::PixelsPlain).unwrap();
    teach(&mut agent, Input::Tap((50, 100)), [&home, &next, &next]);
    teach(&mut agent, Input::Tap((300, 600)), [&home, &home, &home]);
    let beliefs = |agent: &Agent| [(140, 140), (5, 5), (50, 330)].map(|point| plain_belief(agent, &home, point));
    assert_eq!(beliefs(&agent), [Some(0.85), Some(0.15), None]);
    teach(&mut agent, Input::Tap((140, 140)), [&home, &home, &home]);
    assert_eq!(beliefs(&agent)[0], Some(0.425));
}

#[test]
fn a_square_forgets_its_oldest_patch_past_two_hundred() {
    let shade = |nth: u8| painted((44, 44), &[([0, 0, 44, 44], [nth, 0, 0])]);
    let mut agent = Agent::of(Strategy::PixelsPlain).unwrap();
    (0..=200).map(shade).for_each(|it| teach(&mut agent, Input::Tap((0, 0)), [&it; 3]));
    assert_eq!([0, 1].map(|nth| plain_belief(&agent, &shade(nth), (0, 0))), [None, Some(0.15)]);
}

#[test]
fn an_animation_is_no_response_until_its_mask_has_run_out() {
    let spinner = |colour| phone(&[(BUTTON, BLUE), (OTHER, colour)]);
    let (one, other) = (spinner(RED), spinner(BLUE));
    let mut agent = Agent::of(Strategy::PixelsPlain).unwrap();
    teach(&mut agent, Input::Tap((5, 5)), [&one, &other, &one]);
    assert_eq!(plain_belief(&agent, &one, (5, 5)), Some(0.15));
    (0..20).for_each(|_| teach(&mut agent, Input::Tap((5, 5)), [&one; 3]));
    teach(&mut agent, Input::Tap((50, 100)), [&one, &other, &other]);
    assert_eq!(plain_belief(&agent, &one, (50, 100)), Some(0.85));

    let mut agent = Agent::of(Strategy::Pixels).unwrap();
    (0..2).for_each(|_| teach(&mut agent, Input::Tap((5, 5)), [&one, &other, &one]));
    teach(&mut agent, Input::Tap((50, 100)), [&one, &other, &other]);
    assert!(improved_belief(&mut agent, &one, (50, 100)).unwrap() < 0.1);
}

#[test]
fn a_slow_change_of_the_whole_screen_masks_nothing() {
    let (home, dark) = (phone(&[(BUTTON, BLUE)]), phone(&[([0, 0, 360, 640], RED)]));
    let mut agent = Agent::of(Strategy::PixelsPlain).unwrap();
    teach(&mut agent, Input::Tap((50, 100)), [&home, &dark, &phone(&[])]);
    assert_eq!(plain_belief(&agent, &home, (50, 100)), Some(0.85));
}

#[test]
fn once_all_is_explored_the_threshold_favours_the_few_squares_that_respond() {
    let (home, next) = (phone(&[(BUTTON, BLUE)]), phone(&[]));
    let mut agent = Agent::of(Strategy::PixelsPlain).unwrap();
    teach(&mut agent, Input::Tap((50, 100)), [&home, &next, &next]);
    teach(&mut agent, Input::Tap((5, 5)), [&home; 3]);
    let (screen, mut rng) = (agent.perceive(&home), Rng::new(1));
    let taps = (0..1000).map(|_| agent.choose(&screen, &mut rng).point().unwrap());
    // Seven tenths at the first draw, and most of the 15% that are drawn again.
    assert!((780..870).contains(&taps.filter(|point| rect::Rect(BUTTON).has(*point)).count()));
}

#[test]
fn regions_are_panels_buttons_and_lines_of_text_without_rules() {
    let card = [16, 200, 344, 500];
    let shapes =
        [vec![(BUTTON, BLUE), (card, [230; 3]), ([0, 560, 360, 561], [0; 3])], word((70, 115), 5), word((30, 220), 9)];
    let found: Vec<_> = regions(&phone(&shapes.concat())).iter().map(|it| (it.shape, it.parent, it.bounds.0)).collect();
    let inside_first = [(Shape::Panel, 1, card), (Shape::Button, 1, BUTTON)];
    assert!(inside_first.iter().all(|region| found.contains(region)), "{found:?}");
    let marks: Vec<_> = found.iter().filter(|it| !it.0.is_flat()).map(|it| (it.0, it.2)).collect();
    assert_eq!(marks, [(Shape::Caption, [70, 115, 101, 124]), (Shape::Mark, [30, 220, 89, 229])]);
}

#[test]
fn what_was_learned_holds_for_a_shifted_and_grainy_screen() {
    let home = phone(&[(BUTTON, BLUE), (OTHER, RED)]);
    let shifted = phone(&[(BUTTON.map(|it| it + 7), BLUE), (OTHER.map(|it| it + 7), RED)]);
    let mut rng = Rng::new(0);
    let grain = shifted.bytes().iter().map(|byte| byte.saturating_add_signed(rng.below(9) as i8 - 4));
    let (again, next) = (Picture::new(360, 640, grain.collect()).unwrap(), phone(&[]));
    let mut agent = Agent::of(Strategy::Pixels).unwrap();
    teach(&mut agent, Input::Tap((90, 120)), [&home, &next, &next]);
    teach(&mut agent, Input::Tap((90, 340)), [&home, &again, &again]);
    let [blue, red] = [(90, 120), (90, 340)].map(|point| improved_belief(&mut agent, &again, point).unwrap());
    assert!(blue > 0.9 && red < 0.15, "{blue} {red}");
}

#[test]
fn the_agent_finds_out_that_a_field_takes_text_and_a_list_swipes() {
    let field = [20, 40, 340, 80];
    let screen = |letters: i32, top: i32| {
        phone(&[vec![(field, [225; 3])], word((30, 55), letters), word((30, top), 6)].concat())
    };
    let (mut agent, mut rng) = (Agent::of(Strategy::Pixels).unwrap(), Rng::new(2));
    let (mut letters, mut top, mut has_focus) = (2, 500, false);
    for _ in 0..40 {
        let before = screen(letters, top);
        let input = agent.choose(&agent.perceive(&before), &mut rng);
        match input {
            Input::Tap(point) => has_focus = rect::Rect(field).has(point),
            Input::Type(_) if has_focus => letters += 2,
            Input::Swipe(_, Direction::Down) if top > 200 => top -= 40,
            _ => {}
        }
        let after = screen(letters, top);
        teach(&mut agent, input, [&before, &after, &after]);
    }
    assert!(letters > 4 && top < 460, "{letters} {top}");
}

#[test]
fn a_backdrop_that_panels_cover_does_not_hold_the_agent_up() {
    let screen = phone(&[([0, 0, 360, 48], BLUE), (OTHER, RED)]);
    let (mut agent, mut rng, mut taps) = (Agent::of(Strategy::Pixels).unwrap(), Rng::new(0), 0);
    for _ in 0..100 {
        let input = agent.choose(&agent.perceive(&screen), &mut rng);
        taps += usize::from(matches!(input, Input::Tap(point) if rect::Rect(OTHER).has(point)));
        teach(&mut agent, input, [&screen; 3]);
    }
    assert!(taps > 3, "{taps}");
}

#[test]
fn screenshots_of_one_screen_are_grouped_though_their_texts_differ() {
    let list = |rows: i32| {
        let rows = (0..rows).flat_map(|row| word((20, 100 + 40 * row), 4 + row * 3 % 7));
        regions(&phone(&[vec![([0, 0, 360, 48], BLUE)], word((16, 20), 6), rows.collect()].concat()))
    };
    let form =
        regions(&phone(&[vec![([0, 0, 360, 48], BLUE), (BUTTON, RED), (OTHER, RED)], word((16, 20), 12)].concat()));
    assert_eq!(group(&[&list(9), &form, &list(8), &form], LIKENESS), [0, 1, 0, 1]);
}

#[test]
fn a_broken_picture_says_what_is_wrong_with_it() {
    let mut png = Vec::new();
    image::RgbImage::new(64, 64).write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
    assert_eq!(Picture::decode(&png).unwrap().size(), (64, 64));
    assert!(Picture::decode(&png[..png.len() / 2]).is_err());
    assert_eq!(Picture::decode(b"<html>"), Err("it is neither a PNG nor a JPEG".into()));
}

#[test]
fn only_an_even_and_clear_difference_in_size_is_a_zoom() {
    let zooms = [(390, 844), (1170, 2532), (1100, 2400), (0, 0), (2340, 5064), (390, 400)];
    assert_eq!(zooms.map(|tree| zoom((1170, 2532), tree)), [3.0, 1.0, 1.0, 1.0, 0.5, 1.0]);
}

fn pictures() -> impl Values<Value = Picture> {
    let size =
        prop_oneof![(1..40_usize, 1..40_usize), (100..300_usize, 100..300_usize), (1..3_usize, 2000..9000_usize)];
    let boxes = prop::collection::vec(((0..200, 0..200, 1..120, 1..120), any::<[u8; 3]>()), 0..12);
    (size, boxes).prop_map(|(size, boxes)| {
        painted(
            size,
            &boxes
                .iter()
                .map(|&((x, y, width, height), colour)| ([x, y, x + width, y + height], colour))
                .collect::<Vec<_>>(),
        )
    })
}

proptest! {
    #![proptest_config(tracelode_testkit::seeded(24))]

    #[test]
    fn on_screens_of_changing_size_every_point_is_on_the_screen(pictures in prop::collection::vec(pictures(), 2..6)) {
        for strategy in [Strategy::Pixels, Strategy::PixelsPlain, Strategy::Taps] {
            let (mut agent, mut rng) = (Agent::of(strategy).unwrap(), Rng::new(0));
            for pair in pictures.windows(2) {
                let (input, (width, height)) = (agent.choose(&agent.perceive(&pair[0]), &mut rng), pair[0].size());
                prop_assert!(input.point().is_none_or(|point| rect::Rect([0, 0, width as i32, height as i32]).has(point)));
                teach(&mut agent, input, [&pair[0], &pair[1], &pictures[0]]);
            }
        }
    }

    #[test]
    fn regions_survive_packing_and_each_becomes_a_widget(picture in pictures()) {
        let regions = regions(&picture);
        prop_assert_eq!(unpack(&pack(&regions)), Some(regions.clone()));
        prop_assert_eq!(layout_of(&regions).widgets().len(), regions.len());
        prop_assert_eq!(unpack(&pack(&regions)[1..]), None);
    }
}
