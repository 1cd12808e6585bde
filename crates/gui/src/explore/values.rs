//! The values for a field: those that it is likely to take, by its type, its constraints and what the app has said of
//! earlier ones, and then those at the edges.

use regex_syntax::hir::{Class, Hir, HirKind};
use tracelode_core::secrets::MADE_UP_PASSWORD;
use tracelode_core::trace::Hint;
use tracelode_core::words::{Meaning, Words};

use super::field::Wanted;
use super::rng::Rng;

/// What is tried in turn on a field whose error does not say what it wants.
const GUESSES: [Wanted; 8] = [
    Wanted::Number,
    Wanted::Date,
    Wanted::Time,
    Wanted::DateTime,
    Wanted::Email,
    Wanted::Address,
    Wanted::Phone,
    Wanted::Json,
];
const DATE_FORMATS: [&str; 4] = ["YYYY-MM-DD", "MM/DD/YYYY", "DD.MM.YYYY", "YYYY-MM-DD HH:mm:ss"];
const LONG: usize = 300;
const MAX_SEEN: usize = 6;

/// What the app has taught about one field.
#[derive(Clone, Debug, Default)]
pub(super) struct Lesson {
    pub is_needed: bool,
    /// Whether it has taken this kind of value. An error is then about the value, as when two dates are out of order.
    pub is_proven: bool,
    /// How many ways to fill it have been refused.
    pub refusals: usize,
    wanted: Option<Wanted>,
    bounds: [Option<f64>; 2],
    lengths: [Option<usize>; 2],
    /// A format such as `DD.MM.YYYY`, or a value that the app gave as an example.
    example: Option<String>,
    /// The first few values that it came up with, which other records have.
    pub seen: Vec<String>,
    /// A bit for each [`Edge`] that it has been given.
    pub edges: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edge {
    Empty,
    Zero,
    Negative,
    Spaces,
    Padded,
    Duplicate,
    Long,
    Unicode,
    Markup,
}

/// What goes into one value besides the field itself.
pub(super) struct Material<'a> {
    /// A word that is new to the run.
    pub word: &'a str,
    /// The field's place among the form's. Later dates are later, as most forms want an end after a start.
    pub place: usize,
    /// Counts the refusals of the whole form. Its dates are then in the past, or in falling order.
    pub round: usize,
}

impl Edge {
    pub fn all_for(wanted: Wanted) -> &'static [Edge] {
        match wanted {
            Wanted::Number | Wanted::Year => &[Edge::Zero, Edge::Negative, Edge::Empty, Edge::Long],
            Wanted::Words => {
                &[Edge::Padded, Edge::Duplicate, Edge::Empty, Edge::Spaces, Edge::Unicode, Edge::Long, Edge::Markup]
            }
            Wanted::Email | Wanted::Address => &[Edge::Empty, Edge::Padded, Edge::Long],
            Wanted::Search => &[Edge::Spaces, Edge::Unicode, Edge::Markup],
            Wanted::Password | Wanted::Colour => &[],
            _ => &[Edge::Empty],
        }
    }

    /// `usual` is a value that the field takes, and `earlier` one that the app has already.
    pub fn value(self, usual: &str, earlier: Option<&str>) -> String {
        match self {
            Edge::Empty => String::new(),
            Edge::Zero => "0".into(),
            Edge::Negative => "-1".into(),
            Edge::Spaces => "  ".into(),
            // An app that does not trim takes it for another value than the one that it has.
            Edge::Padded => format!("{} ", earlier.unwrap_or(usual)),
            Edge::Duplicate => earlier.unwrap_or(usual).into(),
            Edge::Long if usual.parse::<f64>().is_ok() => "9".repeat(20),
            Edge::Long => usual.chars().take(1).cycle().take(LONG).chain(usual.chars()).collect(),
            Edge::Unicode => format!("{usual} Žü 日本 🙂"),
            Edge::Markup => format!("{usual} <b>&\"'%"),
        }
    }
}

fn numbers_in(text: &str) -> impl Iterator<Item = f64> {
    let words = text.split(|c: char| !c.is_ascii_digit() && !"-.".contains(c));
    words.filter_map(|word| word.trim_end_matches('.').parse().ok())
}

/// A format, or else a value with digits and marks in it.
fn example_in(text: &str, own: &str) -> Option<String> {
    let words = || {
        text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '+' && c != '#'))
    };
    let format = words().find(|word| ["YYYY", "HH:"].iter().any(|part| word.to_uppercase().contains(part)));
    let is_value =
        |word: &&str| word.len() > 4 && word.contains(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_err();
    format.or_else(|| words().filter(is_value).find(|word| !own.contains(word))).map(str::to_owned)
}

impl Lesson {
    /// The app refused the field, which held `held`, with this error.
    pub fn learn(&mut self, held: &str, error: &str, guess: Wanted, words: &Words) {
        // An error may quote the value.
        let error = if held.len() > 2 { error.replace(held, " ") } else { error.to_owned() };
        let (says, before) = (words.within(&error), (self.wanted, self.bounds, self.lengths, self.example.clone()));
        self.is_needed = true;
        if held.trim().is_empty() || says.has(Meaning::Taken) && guess == Wanted::Words {
            return;
        }
        let length = held.chars().count();
        for limit in numbers_in(&error) {
            match held.parse::<f64>() {
                _ if says.has(Meaning::Length) && limit as usize != length && (1.0..=LONG as f64).contains(&limit) => {
                    self.lengths[usize::from((limit as usize) < length)] = Some(limit as usize);
                }
                Ok(value) if value != limit && !says.has(Meaning::Length) => {
                    self.bounds[usize::from(limit < value)] = Some(limit)
                }
                _ => {}
            }
        }
        if self.is_proven {
            return;
        }
        let named = Wanted::meant(says)
            .filter(|it| !matches!(it, Wanted::Password | Wanted::Search) && *it != self.wanted(guess));
        (self.wanted, self.example) = (named.or(self.wanted), example_in(&error, held).or(self.example.take()));
        let has_learnt = before != (self.wanted, self.bounds, self.lengths, self.example.clone());
        self.refusals = if has_learnt && (before.0 != self.wanted || before.3 != self.example) {
            0
        } else {
            self.refusals + usize::from(!has_learnt)
        };
    }

    pub fn see(&mut self, held: &str) {
        let is_new = (1..LONG).contains(&held.trim().len()) && self.seen.iter().all(|known| known != held);
        self.seen.extend((is_new && self.seen.len() < MAX_SEEN).then(|| held.to_owned()));
    }

    pub fn prove(&mut self, kind: Wanted) {
        (self.is_proven, self.wanted) = (true, Some(kind));
    }

    pub fn wanted(&self, guess: Wanted) -> Wanted {
        self.wanted.unwrap_or(guess)
    }

    /// Each refusal moves on to the next way to fill the field, and the last way is to leave it empty.
    pub fn value(&self, guess: Wanted, hint: &Hint, material: &Material<'_>, rng: &mut Rng) -> String {
        let (wanted, is_declared) = (self.wanted(guess), hint.kind.as_deref().and_then(Wanted::declared).is_some());
        let wanted = if is_declared { guess } else { wanted };
        let example = self.example.clone().or_else(|| {
            example_in(hint.placeholder.as_deref()?, "").filter(|_| wanted != Wanted::Words || self.refusals > 0)
        });
        let pattern = hint.pattern.as_deref().and_then(|pattern| regex_syntax::parse(pattern).ok());
        let mut ways = Vec::from_iter(pattern.map(|pattern| matching(&pattern, rng)));
        ways.extend(example.filter(|_| !is_declared).map(|example| moment(&example, material, rng)));
        ways.extend(
            self.own_ways(wanted, hint, material, rng)
                .into_iter()
                .take(if is_declared && wanted != Wanted::Number && wanted != Wanted::File { 1 } else { 9 }),
        );
        if self.refusals >= ways.len() && !is_declared {
            ways.extend(
                GUESSES
                    .iter()
                    .filter(|it| **it != wanted)
                    .map(|&other| self.own_ways(other, hint, material, rng).swap_remove(0)),
            );
        }
        ways.extend((!hint.is_required).then(String::new));
        let value = ways.swap_remove(self.refusals % ways.len());
        let [least, most] = [self.lengths[0].or(hint.min_length), self.lengths[1].or(hint.max_length)];
        let length = value.chars().count().max(least.unwrap_or(0).min(LONG)).min(most.unwrap_or(usize::MAX));
        value.chars().cycle().take(length).collect()
    }

    fn own_ways(&self, wanted: Wanted, hint: &Hint, material: &Material<'_>, rng: &mut Rng) -> Vec<String> {
        let (word, lower) = (material.word, material.word.to_lowercase());
        let mut moments = |formats: &[&str]| {
            // A browser's own dates sort as texts.
            let within = |text: String| {
                text.max(hint.min.clone().unwrap_or_default()).min(hint.max.clone().unwrap_or("~".into()))
            };
            let flipped = Material { round: material.round + 1, ..*material };
            let both = formats.iter().flat_map(|format| [moment(format, material, rng), moment(format, &flipped, rng)]);
            Vec::from_iter(both.map(within))
        };
        match wanted {
            Wanted::Password => vec![MADE_UP_PASSWORD.to_owned()],
            Wanted::Email => vec![format!("{lower}@example.com")],
            Wanted::Address => vec![format!("https://example.com/{lower}")],
            // These numbers are set aside for fiction.
            Wanted::Phone => {
                ["20255501", "+120255501", "202-555-01"].map(|start| format!("{start}{:02}", rng.below(100))).into()
            }
            Wanted::Date => moments(&DATE_FORMATS),
            Wanted::DateTime if hint.kind.as_deref() == Some("datetime-local") => moments(&["YYYY-MM-DDTHH:mm"]),
            Wanted::DateTime => moments(&DATE_FORMATS[3..]),
            Wanted::Month => moments(&["YYYY-MM"]),
            Wanted::Week => moments(&["YYYY-WDD"]),
            Wanted::Time => moments(&["HH:mm", "HH:mm:ss"]).into_iter().step_by(2).collect(),
            Wanted::Year => vec![(1990 + rng.below(35)).to_string()],
            Wanted::Number => {
                let most = if rng.chance(0.3) { 9.0 } else { 99.0 };
                [[1.0, most], [1.0, 3.0], [100.0, 999.0], [1990.0, 2020.0]]
                    .map(|range| self.number(range, hint, rng))
                    .into()
            }
            Wanted::Colour => vec![format!("#{:06x}", rng.below(1 << 24))],
            Wanted::Json => vec![format!("{{\"{lower}\": 1}}")],
            Wanted::File => {
                endings(hint.accept.as_deref().unwrap_or_default()).map(|ending| format!("{lower}.{ending}")).collect()
            }
            Wanted::Words | Wanted::Search => {
                vec![word.to_owned(), lower, format!("9{:012}", rng.below(1_000_000_000)), word.to_uppercase()]
            }
        }
    }

    /// From the usual range if the field's limits allow, and on one of its steps.
    fn number(&self, [low, high]: [f64; 2], hint: &Hint, rng: &mut Rng) -> String {
        let given = |limit: &Option<String>| limit.as_deref()?.parse::<f64>().ok().filter(|it| it.is_finite());
        let (min, max) = (self.bounds[0].or(given(&hint.min)), self.bounds[1].or(given(&hint.max)));
        let (least, most) = (min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX));
        let low = if low > most { least.max(most - (high - low)) } else { low.max(least) };
        let high = if high < low { low + 9.0 } else { high }.min(most);
        let value = (low + rng.fraction() * (high - low + 1.0).max(0.0)).floor().min(high).max(low);
        let (step, base) = (hint.step.filter(|step| *step > 1.0).unwrap_or(1.0), given(&hint.min).unwrap_or(0.0));
        let stepped = base + ((value - base) / step).floor() * step;
        if stepped < least { value } else { stepped }.to_string()
    }
}

/// A date or a time in a format. An example has no letters to replace, and stays as it is.
fn moment(format: &str, Material { place, round, .. }: &Material<'_>, rng: &mut Rng) -> String {
    let order = if round % 4 < 2 { *place } else { 40 - place.min(&40) };
    let (year, day) = (if round % 2 == 0 { 2030 } else { 2020 } + order / 12, 1 + rng.below(12));
    let (hour, minute) = (8 + order.min(14), 15 * rng.below(4));
    let (date, time) = format.split_at(format.to_ascii_uppercase().find("HH").unwrap_or(format.len()));
    let fill = |text: &str, parts: &[(&str, usize)]| {
        let one = |text: String, (name, value): &(&str, usize)| {
            let value = format!("{value:02}");
            text.replace(name, &value).replace(&name.to_lowercase(), &value)
        };
        parts.iter().fold(text.to_owned(), one)
    };
    fill(date, &[("YYYY", year), ("MM", 1 + order % 12), ("DD", day)])
        + &fill(time, &[("HH", hour), ("MM", minute), ("SS", 0)])
}

/// The endings of the files to try, those that the field asks for first.
fn endings(accept: &str) -> impl Iterator<Item = &str> {
    let asked = accept.split(',').map(str::trim).filter_map(|kind| match kind {
        "image/*" => Some("png"),
        "text/plain" | "text/*" => Some("txt"),
        _ => kind.rsplit(['.', '/']).next().filter(|it| !it.is_empty() && it.chars().all(char::is_alphanumeric)),
    });
    asked.take(1).chain(["png", "txt", "csv", "json"])
}

/// A short text that a pattern matches.
fn matching(pattern: &Hir, rng: &mut Rng) -> String {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(bytes) => String::from_utf8_lossy(&bytes.0).into_owned(),
        HirKind::Class(Class::Bytes(class)) => class.iter().take(1).map(|range| char::from(range.start())).collect(),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let plain = Vec::from_iter(('1'..='z').filter(char::is_ascii_alphanumeric).filter(has));
            rng.pick(&plain).copied().or_else(|| Some(class.iter().next()?.start())).into_iter().collect()
        }
        HirKind::Repetition(it) => {
            let times = it.min.max(it.max.unwrap_or(u32::MAX).min(6)).min(64);
            // Nested repetitions multiply.
            let mut text = String::new();
            (0..times).for_each(|_| text.extend((text.len() < LONG).then(|| matching(&it.sub, rng))));
            text
        }
        HirKind::Capture(group) => matching(&group.sub, rng),
        HirKind::Concat(parts) => parts.iter().map(|part| matching(part, rng)).collect(),
        HirKind::Alternation(choices) => rng.pick(choices).map(|choice| matching(choice, rng)).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MATERIAL: Material<'_> = Material { word: "Kiwi", place: 0, round: 0 };

    /// The value for a field of plain words, after each of these errors.
    fn after(errors: &[&str], hint: &Hint) -> String {
        let (mut lesson, mut rng) = (Lesson::default(), Rng::new(1));
        for error in errors {
            let held = lesson.value(Wanted::Words, hint, &MATERIAL, &mut rng);
            lesson.learn(&held, error, Wanted::Words, &Words::in_use());
        }
        lesson.value(Wanted::Words, hint, &MATERIAL, &mut rng)
    }

    #[test]
    fn a_field_keeps_the_kind_that_it_once_took() {
        let mut lesson = Lesson::default();
        lesson.prove(Wanted::Date);
        lesson.learn("2030-01-01", "It must be after the start.", Wanted::Words, &Words::in_use());
        assert!(lesson.value(Wanted::Words, &Hint::default(), &MATERIAL, &mut Rng::new(1)).starts_with("2030-01-"));
    }

    #[test]
    fn an_error_tells_the_kind_the_format_the_range_or_the_length() {
        let after = |errors: &[&str]| after(errors, &Hint::default());
        assert!(after(&["Enter a valid date."]).starts_with("2030-01-"));
        assert!(after(&["Bitte als DD.MM.YYYY angeben"]).ends_with(".01.2030"));
        assert_eq!(after(&["Use a code such as AB-1234."]), "AB-1234");
        assert_eq!(after(&["At least 10 characters (it has 4)."]), "KiwiKiwiKi");
        assert!(
            (500.0..510.0).contains(&after(&["Enter a number.", "It must be 500 or more."]).parse::<f64>().unwrap())
        );
        assert_eq!(after(&["This name already exists."]), "Kiwi");
    }

    #[test]
    fn an_error_that_tells_nothing_moves_on_through_the_kinds() {
        let tried = Vec::from_iter((0..13).map(|times| after(&vec!["No"; times], &Hint::default())));
        assert!(
            tried[1] == "kiwi" && tried.iter().any(|it| it.ends_with("@example.com")) && tried[12].is_empty(),
            "{tried:?}"
        );
    }

    #[test]
    fn declared_constraints_hold_from_the_first_value() {
        let (mut rng, text) = (Rng::new(2), |text: &str| Some(text.to_owned()));
        let mut value = |wanted, hint: &Hint| Lesson::default().value(wanted, hint, &MATERIAL, &mut rng);
        for _ in 0..50 {
            let stepped =
                Hint { kind: text("number"), min: text("200"), max: text("300"), step: Some(25.0), ..Hint::default() };
            assert!(["200", "225", "250", "275", "300"].contains(&&*value(Wanted::Number, &stepped)));
            let code = value(Wanted::Words, &Hint { pattern: text(r"[A-Z]{2}-\d{3}"), ..Hint::default() });
            assert!(
                code.len() == 6 && code[..2].chars().all(char::is_uppercase) && code[3..].parse::<u16>().is_ok(),
                "{code}"
            );
        }
        assert_eq!(
            value(Wanted::Date, &Hint { kind: text("date"), max: text("2001-02-03"), ..Hint::default() }),
            "2001-02-03"
        );
        assert_eq!(
            value(Wanted::File, &Hint { kind: text("file"), accept: text(".csv,.tsv"), ..Hint::default() }),
            "kiwi.csv"
        );
    }
}
