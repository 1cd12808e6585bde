//! What to type.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Flags, Region};

use super::field::{Wanted, field_names, wanted};
use super::rng::Rng;
use super::screen::ScreenControls;
use super::values::{Edge, Lesson, Material};
use super::words::contains_loosely;

const REPEAT_CHANCE: f64 = 0.02;
/// Of searching for all of a short text.
const WHOLE_TEXT_CHANCE: f64 = 0.25;
const MAX_QUERY: usize = 32;
/// None is part of another or likely in an app's own wording, so each can be followed from screen to screen.
const WORDS: &str = "Acorn Alpaca Anvil Apricot Badger Bamboo Banjo Basil Beetle Bison Bonsai Cactus Canoe Cashew Cello \
    Cobalt Comet Condor Cumin Dahlia Dingo Dolphin Dune Egret Falcon Fennel Ferret Fjord Gazelle Gecko Geyser Ginger \
    Glacier Guava Hazel Heron Hyena Igloo Iguana Indigo Jackal Jasmine Juniper Kayak Kelp Kiwi Koala Lagoon Lemur Lentil \
    Lilac Llama Lotus Magpie Mango Maple Marmot Meadow Nectar Newt Nutmeg Oboe Ocelot Olive Onyx Orchid Osprey Otter \
    Papaya Parsley Pebble Pelican Puffin Quail Quartz Quince Radish Raven Rhubarb Saffron Sequoia Sorrel Tapir Thistle \
    Toucan Tulip Tundra Turnip Urchin Vanilla Violet Vulture Walnut Walrus Willow Wombat Yarrow Yucca Zebra Zinnia";

/// Texts that the user gave.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// For any field that takes plain words.
    pub general: Vec<String>,
    /// Part of a field's name, and all that may be typed there.
    pub fields: Vec<(String, Vec<String>)>,
}

/// Remembers what it has typed in one run.
#[derive(Default)]
pub(super) struct TextGenerator {
    used: Vec<String>,
    /// The last ordinary value of each field, by its selector.
    last: FxHashMap<String, String>,
}

impl Texts {
    /// For a field of which nothing is known.
    pub fn any_word(&self, rng: &mut Rng) -> String {
        TextGenerator::default().word(&self.general, rng)
    }

    /// Of several keys that fit, the longest is the most exact.
    pub(super) fn for_field(&self, screen: &ScreenControls, field: usize) -> Option<&[String]> {
        field_names(screen, field).into_iter().find_map(|name| {
            let fitting = self.fields.iter().filter(|(key, _)| contains_loosely(name, key));
            fitting.max_by_key(|(key, _)| key.len()).map(|(_, texts)| texts.as_slice())
        })
    }
}

impl TextGenerator {
    /// `place` and `round` are as in [`Material`].
    pub fn text(
        &mut self,
        (screen, field): (&ScreenControls, usize),
        given: &Texts,
        (lesson, edge): (&Lesson, Option<Edge>),
        (place, round): (usize, usize),
        rng: &mut Rng,
    ) -> String {
        if let Some(text) = given.for_field(screen, field).and_then(|texts| rng.pick(texts)) {
            return text.clone();
        }
        let (guess, held) = (wanted(screen, field), &screen.layout().widgets()[field].text);
        let earlier = rng.pick(&self.used).cloned();
        let word = match lesson.wanted(guess) {
            // Emptying its field is the way to end a search.
            Wanted::Search if held.as_ref().is_some_and(|text| !text.is_empty()) && rng.chance(0.3) => {
                return String::new();
            }
            Wanted::Search => self.query(screen, rng).unwrap_or_else(|| self.word(&[], rng)),
            Wanted::Words => {
                earlier.clone().filter(|_| rng.chance(REPEAT_CHANCE)).unwrap_or_else(|| self.word(&given.general, rng))
            }
            _ => TextGenerator::default().word(&[], rng) + &rng.below(1000).to_string(),
        };
        let usual = lesson.value(guess, screen.hint(field), &Material { word: &word, place, round }, rng);
        let selector = &screen.screen().selectors()[field];
        let Some(edge) = edge else {
            self.last.insert(selector.clone(), usual.clone());
            return usual;
        };
        let others = lesson.seen.iter().chain(self.last.get(selector));
        let others = Vec::from_iter(others.filter(|&seen| held.as_ref() != Some(seen)).cloned());
        edge.value(&usual, rng.pick(&others).or(earlier.as_ref()).map(String::as_str))
    }

    /// One that this run has not typed yet: of those given while they last, then of ours, then with a number.
    fn word(&mut self, given: &[String], rng: &mut Rng) -> String {
        let is_fresh = |word: &&str| !self.used.iter().any(|used| used == word);
        let mut fresh: Vec<&str> = given.iter().map(String::as_str).filter(is_fresh).collect();
        if fresh.is_empty() {
            fresh = WORDS.split_whitespace().filter(is_fresh).collect();
        }
        let word = rng.pick(&fresh).map_or_else(|| format!("Item{}x", self.used.len()), |&word| word.to_owned());
        self.used.push(word.clone());
        word
    }

    /// Mostly a piece of what a list shows or of what was typed before, so that a search finds something.
    fn query(&self, screen: &ScreenControls, rng: &mut Rng) -> Option<String> {
        let widgets = screen.layout().widgets().iter().enumerate();
        let shown = widgets.filter(|(_, it)| it.flags.has(Flags::VISIBLE) && !it.flags.has(Flags::EDITABLE));
        let is_data = |idx: usize| {
            let is_label = matches!(screen.class(idx), "option" | "th" | "label" | "button");
            !is_label
                && screen.screen().row_around(idx).is_some()
                && screen.screen().region_around(idx, Region::Menu).is_none()
        };
        let shown = shown.filter_map(|(idx, it)| Some((it.text.as_deref()?, if is_data(idx) { 1.0 } else { 0.02 })));
        if rng.chance(WHOLE_TEXT_CHANCE) {
            // Marks are what a search is most likely to stumble over.
            let has_marks = |text: &str| text.contains(|c: char| !c.is_alphanumeric() && !" .,-".contains(c));
            let brief = shown.filter(|(text, _)| text.len() <= MAX_QUERY);
            return rng
                .weighted(brief.map(|(text, weight)| (text, if has_marks(text) { 4.0 * weight } else { weight })))
                .map(str::to_owned);
        }
        let texts = shown.chain(self.used.iter().map(|word| (word.as_str(), 0.2)));
        let words =
            texts.flat_map(|(text, weight)| text.split(|c: char| !c.is_alphanumeric()).map(move |it| (it, weight)));
        let word = rng.weighted(words.filter(|(word, _)| word.chars().count() > 2)).filter(|_| rng.chance(0.85))?;
        let length = if rng.chance(0.5) { 20 } else { 1 + rng.below(3) };
        Some(word.chars().take(length).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn typed(outline: &str, given: &Texts, times: usize) -> Vec<String> {
        let (screen, mut text_generator, mut rng) =
            (ScreenControls::sketch(outline), TextGenerator::default(), Rng::new(3));
        (0..times)
            .map(|_| text_generator.text((&screen, 1), given, (&Lesson::default(), None), (0, 0), &mut rng))
            .collect()
    }

    #[test]
    fn words_are_mostly_unique() {
        let texts = typed("Frame\n Edit +edit", &Texts::default(), 200);
        assert!(texts.iter().collect::<HashSet<_>>().len() > 180);
        let words: Vec<String> = WORDS.split_whitespace().map(str::to_lowercase).collect();
        assert!(words.iter().all(|word| words.iter().filter(|other| other.contains(word)).count() == 1));
    }

    #[test]
    fn a_search_is_mostly_for_what_a_list_shows() {
        let texts = typed("Frame\n Edit #search +edit\n ListView\n  Text \"Groceries\"", &Texts::default(), 20);
        assert!(texts.iter().filter(|text| !text.is_empty() && "Groceries".starts_with(*text)).count() > 10);
    }

    #[test]
    fn a_named_field_gets_only_its_own_texts_and_others_the_general_ones_first() {
        let fields = vec![("name".into(), vec!["Ann".into()]), ("user name".into(), vec!["ann1".into()])];
        let given = Texts { general: vec!["Milk".into()], fields };
        assert_eq!(typed("Frame\n Edit #userName +edit", &given, 50), ["ann1"; 50]);
        let others = typed("Frame\n Edit #title +edit", &given, 2);
        assert!(others[0] == "Milk" && others[1] != "Milk", "{others:?}");
    }
}
