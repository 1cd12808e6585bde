//! Finds the controls that would end the session, or change or delete the account that it belongs to.

use tracelode_core::trace::{Flags, Region};
use tracelode_core::words::Meaning;
use url::Url;

use super::field::{Wanted, wanted};
use super::screen::ScreenControls;
use super::words::{meanings, names};

#[derive(Clone, Debug, Default)]
pub struct Account {
    /// The name that was typed to log in, if that is known.
    pub user: Option<String>,
}

impl Account {
    /// For each widget, whether it is to be left alone.
    pub(super) fn widgets(&self, controls: &ScreenControls) -> Vec<bool> {
        let (screen, all) = (controls.screen(), controls.layout().widgets());
        let is_about_account = |idx: usize| {
            let url = controls.hint(idx).url.as_deref().and_then(|url| Url::parse(url).ok());
            let route = url.as_ref().map(|url| [url.path(), url.fragment().unwrap_or_default()].concat());
            let own = meanings(&controls.words, names(&all[idx]).filter(|_| !screen.is_field(idx)));
            (own | controls.words.within(&route.unwrap_or_default())).has(Meaning::OwnAccount)
        };
        let is_part_of_control = |idx| screen.upwards(idx).take(3).any(|at| screen.is_control(at));
        let mut marked = Vec::from_iter((0..all.len()).map(|idx| is_part_of_control(idx) && is_about_account(idx)));
        let is_user = |text: Option<&str>| {
            self.user.as_deref().zip(text).is_some_and(|(user, text)| user.eq_ignore_ascii_case(text.trim()))
        };
        for idx in (0..all.len()).filter(|&idx| is_user(all[idx].text.as_deref())) {
            if screen.is_field(idx) {
                // A form that holds the name is the account's own, unless it only searches for it.
                let form = screen.region_around(idx, Region::Form).or(all[idx].parent).unwrap_or(idx);
                let is_search = wanted(controls, idx) == Wanted::Search;
                controls.subtree(form).filter(|_| !is_search).for_each(|at| marked[at] = true);
            } else if let Some(row) = screen.row_around(idx).filter(|&row| is_own_row(controls, row, idx)) {
                controls.subtree(row).for_each(|at| marked[at] = true);
                // The box that ticks all rows would tick this one too.
                let table = screen.upwards(row).take(3).find(|&at| controls.class(at) == "table");
                let ticks_all = |&at: &usize| {
                    all[at].flags.has(Flags::CHECKABLE)
                        && screen.row_around(at) == table.and_then(|it| screen.row_around(it))
                };
                table
                    .into_iter()
                    .flat_map(|it| controls.subtree(it))
                    .filter(ticks_all)
                    .for_each(|at| marked[at] = true);
            }
        }
        marked
    }
}

/// Whether the name is the first word in a row of data. Elsewhere it tells who wrote or owns something.
fn is_own_row(controls: &ScreenControls, row: usize, name: usize) -> bool {
    let screen = controls.screen();
    let has_word = |at: usize| screen.widget(at).text.as_ref().is_some_and(|text| text.contains(char::is_alphabetic));
    let is_listed = screen.widget(row).parent.is_some_and(|list| screen.is_list(list));
    is_listed && !(row..name).any(has_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logging_out_and_the_users_own_row_and_form_are_left_alone() {
        let screen = ScreenControls::sketch(
            "Frame
              Button #signOut +click
              Text \"Logout\"
              ListView
               Row +click
                Text \"Ann\"
               Row +click
                Text \"Report\"
                Text \"ann\"
              Form
               Edit \"ann\" +edit
               Button #save +click
              Edit #search \"ann\" +edit",
        );
        let marked = Account { user: Some("ann".into()) }.widgets(&screen);
        assert_eq!(Vec::from_iter((0..marked.len()).filter(|&idx| marked[idx])), [1, 4, 5, 9, 10, 11]);
    }
}
