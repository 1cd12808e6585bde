//! What the words in captions, ids and classes mean. `words.toml` has them, and a user's file adds to it.

use std::collections::BTreeMap;
use std::ops::BitOr;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::text::parse_toml;

const BUILT_IN: &str = include_str!("../words.toml");

static IN_USE: LazyLock<RwLock<Arc<Words>>> =
    LazyLock::new(|| RwLock::new(Arc::new(Words::with("").expect("the built-in words are valid"))));

/// The keys of the file, which says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Submit,
    Cancel,
    Discard,
    Back,
    Create,
    Edit,
    Destroy,
    Send,
    Duplicate,
    Previous,
    Next,
    Sort,
    Undo,
    Redo,
    All,
    LogIn,
    OwnAccount,
    Language,
    OutOf,
    Rows,
    Subset,
    Total,
    Pager,
    NotFound,
    Password,
    Search,
    Email,
    Url,
    Phone,
    Date,
    Time,
    Year,
    Number,
    Json,
    Length,
    Taken,
    Progress,
    Loading,
    Spinner,
    Loaded,
    Footer,
    Code,
    Container,
    Toast,
    Error,
    Menu,
    List,
    Selected,
    Draggable,
    Disabled,
    Icon,
    IconStyle,
    Sideways,
    CssState,
    CssCommand,
    CssGeneric,
    CssPrefix,
    CssClass,
}

/// A set of meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Meanings(u64);

impl Meanings {
    pub fn has(self, meaning: Meaning) -> bool {
        self.0 & 1 << meaning as u64 != 0
    }
}

impl BitOr for Meanings {
    type Output = Meanings;
    fn bitor(self, other: Meanings) -> Meanings {
        Meanings(self.0 | other.0)
    }
}

pub struct Words {
    lists: BTreeMap<Meaning, Vec<String>>,
    /// By their first word, with their other words.
    phrases: FxHashMap<String, Vec<(Vec<String>, Meanings)>>,
    /// Those in scripts that put no space between words.
    unspaced: Vec<(String, Meanings)>,
    /// The text of the user's file.
    own: String,
}

impl Words {
    /// The built-in words and those of a user's file.
    pub fn with(own: &str) -> Result<Self, String> {
        let mut lists: BTreeMap<Meaning, Vec<String>> = parse_toml(BUILT_IN)?;
        for (meaning, phrases) in parse_toml::<BTreeMap<Meaning, Vec<String>>>(own)? {
            lists.entry(meaning).or_default().extend(phrases);
        }
        let (mut phrases, mut unspaced) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (&meaning, list) in &lists {
            for phrase in list {
                let (mut words, meanings) = (split(phrase).map(str::to_lowercase), Meanings(1 << meaning as u64));
                match words.next() {
                    None => return Err(format!("{phrase:?} has no letter")),
                    Some(_) if phrase.chars().all(is_unspaced) => unspaced.push((phrase.clone(), meanings)),
                    Some(first) => phrases.entry(first).or_default().push((words.collect(), meanings)),
                }
            }
        }
        Ok(Words { lists, phrases, unspaced, own: own.to_owned() })
    }

    /// Those that this process reads screens with.
    pub fn in_use() -> Arc<Words> {
        Arc::clone(&IN_USE.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn put_in_use(self) {
        *IN_USE.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(self);
    }

    pub fn own(&self) -> &str {
        &self.own
    }

    pub fn lists(&self) -> &BTreeMap<Meaning, Vec<String>> {
        &self.lists
    }

    /// The meanings of all phrases in a text.
    pub fn within(&self, text: &str) -> Meanings {
        self.find(text, false)
    }

    /// The meanings of a text that is one phrase, apart from punctuation.
    pub fn of_whole(&self, text: &str) -> Meanings {
        self.find(text, true)
    }

    fn find(&self, text: &str, is_whole: bool) -> Meanings {
        // No phrase is that long, and a caption may be a whole page.
        if is_whole && text.len() > 64 {
            return Meanings::default();
        }
        let (lower, mut found) = (Lowered::of(text), Meanings::default());
        for at in 0..lower.ends.len().min(if is_whole { 1 } else { usize::MAX }) {
            for (rest, meanings) in self.phrases.get(lower.word(at)).into_iter().flatten() {
                let left = lower.ends.len() - at - 1;
                let has_room = if is_whole { rest.len() == left } else { rest.len() <= left };
                if has_room && (at + 1..).zip(rest).all(|(nth, word)| lower.word(nth) == word) {
                    found = found | *meanings;
                }
            }
        }
        let has = |phrase: &str| if is_whole { lower.text == phrase } else { text.contains(phrase) };
        let unspaced = self.unspaced.iter().take(if text.is_ascii() { 0 } else { usize::MAX });
        unspaced.filter(|(phrase, _)| has(phrase)).fold(found, |all, (_, meanings)| all | *meanings)
    }
}

/// The words of a text in lower case, in one allocation.
struct Lowered {
    text: String,
    ends: SmallVec<[usize; 8]>,
}

impl Lowered {
    fn of(text: &str) -> Self {
        let mut lowered = Lowered { text: String::with_capacity(text.len()), ends: SmallVec::new() };
        for word in split(text) {
            lowered.text.extend(word.chars().flat_map(char::to_lowercase));
            lowered.ends.push(lowered.text.len());
        }
        lowered
    }

    fn word(&self, nth: usize) -> &str {
        &self.text[nth.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[nth]]
    }
}

fn is_unspaced(c: char) -> bool {
    c > '\u{2e7f}'
}

/// The runs of letters in a text, also cut where a capital follows a small letter.
fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = &text[text.find(char::is_alphabetic)?..];
        let mut previous = ' ';
        let ends =
            |c: char| !c.is_alphabetic() || std::mem::replace(&mut previous, c).is_lowercase() && c.is_uppercase();
        let (word, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        text = rest;
        Some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_matter_but_whole_words_do() {
        let words = Words::in_use();
        for text in ["btnLogOut", "log_out", "LOG OUT", "/accounts/logout/", "Se déconnecter", "点击退出登录"] {
            assert!(words.within(text).has(Meaning::OwnAccount), "{text}");
        }
        assert!(!words.within("catalog outline").has(Meaning::OwnAccount));
        assert!(!words.within("downloading_list").has(Meaning::Loading));
        assert_eq!(["Loading…", "Loading dock"].map(|it| words.of_whole(it).has(Meaning::Loading)), [true, false]);
    }

    #[test]
    fn a_users_file_adds_words_and_a_mistake_in_it_is_named() {
        let words = Words::with("submit = ['tallenna']").unwrap();
        assert!(words.within("Tallenna").has(Meaning::Submit) && words.within("Save").has(Meaning::Submit));
        assert!(Words::with("sumbit = []").err().unwrap().contains("sumbit"));
        assert_eq!(Words::with("submit = ['+']").err().unwrap(), "\"+\" has no letter");
    }
}
