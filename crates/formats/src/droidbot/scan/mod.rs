//! A quick way through a sound state file.
//!
//! It gives what serde_json would, or nothing, and then serde_json has the last word and words the error. Most of a
//! file is keys and indentation that are the same in every view, so they are compared with the previous view's
//! instead of being parsed.

mod cursor;

use self::cursor::Cursor;
use super::state_file::{StateFile, Text, View};

const USUAL_VIEW_BYTES: usize = 800;

/// Reads a value into its place in a view.
type Reader = for<'a> fn(&mut Cursor<'a>, &mut View<'a>) -> Option<()>;

macro_rules! fields {
    ($($name:ident: $read:expr),* $(,)?) => {
        [$((stringify!($name), |cursor, view| cursor.nullable($read).map(|value| view.$name = value))),*]
    };
}

const FIELDS: [(&str, Reader); 20] = fields! {
    temp_id: Cursor::integer,
    parent: Cursor::integer,
    children: |cursor| cursor.list(Cursor::integer),
    package: Cursor::text,
    class: Cursor::text,
    resource_id: Cursor::text,
    text: Cursor::text,
    content_description: Cursor::text,
    bounds: |cursor| cursor.pair(|corner| corner.pair(Cursor::float)),
    visible: Cursor::flag,
    enabled: Cursor::flag,
    clickable: Cursor::flag,
    long_clickable: Cursor::flag,
    scrollable: Cursor::flag,
    checkable: Cursor::flag,
    editable: Cursor::flag,
    checked: Cursor::flag,
    selected: Cursor::flag,
    focused: Cursor::flag,
    is_password: Cursor::flag,
};

/// A member of a view.
struct Member<'a> {
    /// All that stands between the previous value and this one.
    lead: &'a [u8],
    /// Its place in `FIELDS`.
    field: Option<usize>,
}

/// Reads a view whose first members are likely to be `members`, and leaves its own there.
fn read_view<'a>(cursor: &mut Cursor<'a>, view: &mut View<'a>, members: &mut Vec<Member<'a>>) -> Option<()> {
    cursor.expect(b'{')?;
    let mut nth = 0;
    loop {
        if !members.get(nth).is_some_and(|member| cursor.take(member.lead)) {
            let start = *cursor;
            let Some(key) = cursor.key(nth == 0)? else { return Some(()) };
            let field = FIELDS.iter().position(|(name, _)| name.as_bytes() == key);
            members.truncate(nth);
            if field.is_some() && members.iter().any(|member| member.field == field) {
                return None;
            }
            members.push(Member { lead: cursor.since(start), field });
        }
        match members[nth].field {
            Some(field) => FIELDS[field].1(cursor, view)?,
            None => cursor.skip()?,
        }
        nth += 1;
    }
}

fn read_views<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<View<'a>>> {
    let (mut views, mut members) = (Vec::with_capacity(cursor.0.len() / USUAL_VIEW_BYTES), Vec::new());
    cursor.list(|cursor| read_view(cursor, views.push_mut(View::default()), &mut members))?;
    Some(views)
}

/// A state file that has been read up to its views.
pub struct Head<'a> {
    pub state_str: Option<Text<'a>>,
    /// The outer `None` if it has not come yet.
    #[allow(clippy::option_option)]
    pub foreground_activity: Option<Option<Text<'a>>>,
    cursor: Cursor<'a>,
}

impl<'a> Head<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut head = Head { state_str: None, foreground_activity: None, cursor: Cursor(bytes) };
        head.cursor.expect(b'{')?;
        head.reaches_views(true)?.then_some(head)
    }

    /// The views and all that follows them.
    pub fn rest(&self) -> &'a [u8] {
        self.cursor.0
    }

    pub fn finish(mut self) -> Option<StateFile<'a>> {
        let views = self.cursor.nullable(read_views)?;
        let has_views_twice = self.reaches_views(false)?;
        self.cursor.skip_space();
        if has_views_twice || !self.rest().is_empty() {
            return None;
        }
        Some(StateFile { state_str: self.state_str?, foreground_activity: self.foreground_activity.flatten(), views })
    }

    /// Reads members until the views or the end of the object.
    fn reaches_views(&mut self, mut is_first: bool) -> Option<bool> {
        while let Some(key) = self.cursor.key(std::mem::take(&mut is_first))? {
            let is_repeated = match key {
                b"views" => return Some(true),
                b"state_str" => self.state_str.replace(self.cursor.text()?).is_some(),
                b"foreground_activity" => {
                    self.foreground_activity.replace(self.cursor.nullable(Cursor::text)?).is_some()
                }
                _ => self.cursor.skip().map(|()| false)?,
            };
            if is_repeated {
                return None;
            }
        }
        Some(false)
    }
}

#[cfg(test)]
mod tests;
