//! Functions that name widgets and events, hash values, and check a condition.

use tracelode_core::trace::{Digest, Request, Target, event_text, short_class, short_id, widget_name};

use super::{Apply, Function};

inventory::submit!(Function {
    module: module_path!(),
    usage: "short_class(class)",
    about: "`android.widget.Button` as `Button`.",
    apply: Apply::Texts(|args| Some(short_class(args[0]?).to_owned())),
});

inventory::submit!(Function {
    module: module_path!(),
    usage: "short_id(resource_id)",
    about: "`com.example:id/save` as `save`.",
    apply: Apply::Texts(|args| Some(short_id(args[0]?).to_owned())),
});

inventory::submit!(Function {
    module: module_path!(),
    usage: "widget_name(class, resource_id, text)",
    about: "`Button \"Save\"`, or `Button #save` if there is no text.",
    apply: Apply::Texts(|args| Some(widget_name(args[0], args[1], args[2]))),
});

inventory::submit!(Function {
    module: module_path!(),
    usage: "event_text(kind, class, resource_id, text, x, y)",
    about: "An event in words: `tap Button \"Save\"`, `click link \"Add\"`, or `tap at (5, 9)` if there is no class.",
    apply: Apply::Texts(|args| {
        let point = || Some(Target::Point((args[4]?.parse().ok()?, args[5]?.parse().ok()?)));
        let widget = args[1].map(|_| Target::Widget { class: args[1], resource_id: args[2], caption: args[3] });
        Some(event_text(args[0]?, widget.or_else(point)))
    }),
});

inventory::submit!(Function {
    module: module_path!(),
    usage: "request_route(url)",
    about: "The path of an address without the ids in it, such as `/book/:id/edit`.",
    apply: Apply::Texts(|args| Some(Request { url: args[0]?.to_owned(), ..Request::default() }.route())),
});

inventory::submit!(Function {
    module: module_path!(),
    usage: "digest(value, ...)",
    about: "A 64-bit hash of the values, in hexadecimal. It is the same in every release.",
    apply: Apply::Texts(|args| Some(
        args.iter().fold(&mut Digest::default(), |digest, arg| digest.text(*arg)).finish().to_string()
    )),
});

inventory::submit!(Function {
    module: module_path!(),
    usage: "require(condition, message)",
    about: "An empty text if the condition holds. Otherwise the query fails with the message.",
    apply: Apply::Bytes(|args| match args[0] {
        Some(b"true") => Ok(Some(String::new())),
        _ => Err(String::from_utf8_lossy(args[1].unwrap_or(b"a requirement is not met")).into_owned()),
    }),
});
