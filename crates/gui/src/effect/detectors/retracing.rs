//! A control that leads back up, as out of a folder, shows what the user came from.

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::scene::Scene;
use crate::effect::view::Item;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Answered, expectations: &[&RETRACES], learn: |_, _| Box::new(Retracing) };

/// The topic is the title that tells which level the screen shows.
static RETRACES: Expectation = Expectation {
    name: "retraces",
    basis: Basis::Evident,
    symptom: Symptom::WrongScreen,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Answer),
};

struct Retracing;

/// Each title that a step changes in place, and what it was before the row of that name was opened.
fn titles<'a>(scene: &Scene<'a>) -> impl Iterator<Item = (&'a Item, &'a Item)> {
    let Scene { app, before, after, .. } = *scene;
    let is_title = move |item: &&Item| app.modes.has(before.place, item.selector) && !item.is_field();
    let titles = before.items.iter().filter(|_| scene.stays() && scene.subject.is_none()).filter(is_title);
    titles.filter_map(move |old| {
        let new = after.item(old.selector).filter(|new| new.text != old.text)?;
        let opens = |entry: &Scene<'_>| {
            let row = entry.subject.filter(|subject| subject.step == entry.at && entry.stays());
            row.is_some_and(|it| it.row.texts().any(|text| text == old.text))
                && entry.after.item(old.selector) == Some(old)
        };
        Some((new, scene.past().filter_map(|at| app.scene(at)).find(opens)?.before.item(old.selector)?))
    })
}

impl Detector for Retracing {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        titles(scene).for_each(|(new, above)| say(RETRACES.of(new.selector), new.text == above.text));
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let (new, above) = titles(odd).find(|(new, _)| new.selector == claim.topic).unzip();
        let got = format!("showed {} in place of {}", odd.tell_text(new), odd.tell_text(above));
        Contrast::new("goes back to where the user came from", got)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn going_up_past_the_parent_fails() {
        let run = "
            Files [up] title=home | work art
            name@0 > Files [up] title=work | tax
            up > Files [up] title=home | work art
            name@1 > Files [up] title=art | oil
            up > Files [up] title=home | work art
            name@0 > Files [up] title=work | tax
            name@0 > Files [up] title=tax | bills
            up > Files [up] title=home | work art";
        assert_eq!(
            failures(&ENTRY, run),
            [r#"7 retraces: goes back to where the user came from, but showed "home" in place of "work""#]
        );
    }
}
