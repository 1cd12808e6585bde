use super::*;

const HEAD: &str = "[data.note]\nrows = '#row'\nflags.done = ':checked'\n[[operations]]\nname = 'op'\n";

#[test]
fn a_mistake_points_at_its_line() {
    let cases = [
        ("kind = 'make'", "6:8: unknown variant `make`"),
        ("kind = 'delete'\nevnts = []", "7:1: unknown field `evnts`"),
        ("kind = 'delete'\nevents = [\n{ tap = '#a b' }]", "8:9: a widget is written `Class #id`"),
        ("kind = 'delete'\nevents = [{ tap = '#a', hold = '#a' }]", "7:11: an event has exactly one of"),
        ("kind = 'delete'\nevents = [{ read = '#a' }]", "7:11: `read` needs `as`"),
        ("kind = 'delete'\nevents = []", "5:8: operation `op`: `events` needs an event"),
        ("kind = 'create'\nevents = [{ tap = '#a' }]", "5:8: operation `op`: no event gives the new name"),
        ("kind = 'update'\nevents = [{ tap = '#a' }]", "this update changes nothing"),
        (
            "kind = 'update'\nevents = [{ tap = '#a' }]\ntoggle = 'dome'",
            "8:10: there is no flag `dome` (did you mean `done`?)",
        ),
        ("kind = 'delete'\ndata = 'notes'\nevents = []", "7:8: there is no data type `notes`"),
        ("kind = 'delete'\nevents = [{ tap = '#a' }]\nexpect = '\"{new}\"'", "8:10: {new} has no value here"),
        ("kind = 'delete'\nevents = [{ tap = '#a' }]\nwhen = 3", "8:8: expected a selector, or a list of them"),
        ("kind = 'search'\nevents = [{ type = '#a', text = '{item}' }]", "write as = \"item\""),
        ("kind = 'update'\nevents = [{ type = '#a', field = 'due' }]", "7:34: there is no field `due`"),
        ("kind = 'update'\nevents = [{ fill = 'form' }, { tap = '#a' }]", "7:20: there is no page `form`"),
        (
            "kind = 'search'\nevents = [{ type = '#a' }]\nnarrows = true",
            "only for a search, in a data type with `fields`",
        ),
        ("kind = 'read'\nevents = []\n[data.note.fields]\ndue = {}", "9:7: field `due`: nothing shows it"),
        ("kind = 'read'\nevents = []\n[data.note.pages.form]\nname = '#a'", "page `form` needs `on`"),
        ("kind = 'read'\nevents = []\n[data.note.fields]\nname = { row = '#a' }", "every item has a name already"),
        (
            "kind = 'delete'\nevents = [{ fill = 'form' }, { tap = '#a' }]\n[data.note.pages.form]\non = '#a'",
            "only a create or an update of one item can have a `fill`",
        ),
    ];
    for (rest, message) in cases {
        let error = Spec::parse(&format!("{HEAD}{rest}")).unwrap_err();
        assert!(error.contains(message), "{rest}: {error}");
    }
    assert_eq!(Spec::parse("").unwrap_err(), "1:1: it has no [[operations]]");
    assert!(Spec::parse(&format!("{HEAD}kind = 'é")).unwrap_err().ends_with("\n  kind = 'é"));
}

#[test]
fn a_kind_gives_the_effect_and_the_meaning_of_the_first_text() {
    let operation = |rest: &str| Spec::parse(&format!("{HEAD}{rest}")).unwrap().operations.remove(0);
    let rename = operation("kind = 'update'\nevents = [{ type = '#a' }, { type = '#b' }]");
    assert_eq!(rename.effect, Effect::Rename);
    assert!(rename.patterns().map(|it| &it.typing).eq(&[Typing::Variable(Variable::New), Typing::Anything]));
    let tick = operation("kind = 'update'\nevents = [{ tap = '#a' }]\ntoggle = 'done'");
    assert!(tick.effect == Effect::None && tick.changes_one());
    assert_eq!(operation("kind = 'read'\nevents = [{ tap = '#row' }]").expect.len(), 1);
}
