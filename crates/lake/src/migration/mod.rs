//! Migrates a lake from format version 1 to 2, in one commit. No other code knows of version 1.

mod analyses;
mod columns;

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::{fs, iter};

use tracelode_core::{Context, Error, Progress, Result};
use walkdir::WalkDir;

use self::columns::Additions;
use crate::ingest::holds_passwords;
use crate::objects::wait;
use crate::storage::apps::{FOOTER_KEY, has_apps};
use crate::storage::folder::Place;
use crate::storage::manifest::{FORMAT_VERSION, is_part_name};
use crate::storage::{DataFile, Folder, Lake, TableDef, Transaction, checksum, until_committed};

impl Lake {
    /// This lake in the current format.
    pub(crate) fn migrated(self, progress: &dyn Progress) -> Result<Self> {
        if self.load()?.0.format_version == FORMAT_VERSION {
            return Ok(self);
        }
        let is_read_only =
            matches!(&self.folder.place, Place::Disk(disk) if tempfile::tempfile_in(disk.internal()).is_err());
        let lake = if is_read_only { self.linked_copy()? } else { self.clone() };
        let notes = until_committed(progress, || migrate(lake.begin(progress)?, progress))
            .context(format_args!("{self}: cannot migrate the lake to format version {FORMAT_VERSION}"))?;
        if is_read_only {
            progress
                .note(&format!("{self} has format version 1 and is read-only; this command uses a temporary copy."));
        } else if let Some(notes) = notes {
            let news =
                format!("Migrated {self} to format version {FORMAT_VERSION}, which earlier releases cannot read.");
            iter::once(news).chain(notes).for_each(|note| progress.note(&note));
        }
        Ok(lake)
    }

    /// A temporary lake whose data files are links to this one's.
    fn linked_copy(&self) -> Result<Self> {
        let copy = tempfile::tempdir().context("cannot make a temporary folder")?;
        for entry in WalkDir::new(self.path()).min_depth(1) {
            let entry = entry.at(self.path())?;
            let target = copy.path().join(entry.path().strip_prefix(self.path()).at(entry.path())?);
            match entry.file_name().to_str() {
                _ if entry.file_type().is_dir() => fs::create_dir(&target),
                Some(name) if is_part_name(name) || name == "manifest.json" => {
                    std::os::unix::fs::symlink(entry.path(), &target)
                }
                _ => Ok(()),
            }
            .at(&target)?;
        }
        let folder = Folder::at(copy.path())?;
        Ok(Lake { folder: Folder { temporary: Some(Arc::new(copy)), ..folder } })
    }
}

/// Gives what the user should know; `None` if another process has migrated the lake meanwhile.
fn migrate(mut lake: Transaction, progress: &dyn Progress) -> Result<Option<Vec<String>>> {
    if lake.base.format_version == FORMAT_VERSION {
        return Ok(None);
    }
    progress.status("migrating the lake");
    let mut notes = add_block_checksums(&mut lake)?;
    notes.extend(rename_users_tables(&mut lake)?);
    notes.extend(analyses::recover(&mut lake)?);
    let additions = Additions::gather(&lake)?;
    for name in lake.manifest.tables.keys().cloned().collect::<Vec<_>>() {
        let mut files = Vec::new();
        for file in lake.manifest.files(&name) {
            files.extend(unless_damaged(in_new_format(&lake, &name, file, &additions))?.unwrap_or(vec![file.clone()]));
        }
        lake.manifest.tables.entry(name).and_modify(|table| (table.files, table.changed_since) = (files, [].into()));
    }
    // They lack what gates now ask of them, so they can be read but count as stale.
    if let Some(stage) = lake.manifest.tables.get_mut("findings").and_then(|table| table.stage.as_mut()) {
        stage.inputs.insert("app_builds".into(), String::new());
    }
    lake.manifest.may_hold_passwords = unless_damaged(holds_passwords(&lake))?.unwrap_or(true);
    lake.commit().map(|()| Some(notes))
}

/// A damaged file must not keep the rest of the lake from opening, or `lake repair` from running.
fn unless_damaged<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Damaged(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// A file that no longer matches its checksum gets none, so that every read of it fails.
fn add_block_checksums(lake: &mut Transaction) -> Result<Vec<String>> {
    let (folder, mut notes) = (lake.folder().clone(), Vec::new());
    for (name, table) in &mut lake.manifest.tables {
        for file in &mut table.files {
            match unless_damaged(checksums(&folder, name, file))? {
                Some((checksum, blocks)) if checksum == file.checksum => file.blocks = blocks,
                _ => notes.push(format!(
                    "warning: {} is damaged; `tracelode lake repair` drops it",
                    folder.name_of(name, &file.name)
                )),
            }
        }
    }
    Ok(notes)
}

fn checksums(folder: &Folder, table: &str, file: &DataFile) -> Result<(String, String)> {
    struct Blocks<F>(F, Cursor<bytes::Bytes>);
    impl<F: FnMut() -> io::Result<bytes::Bytes>> Read for Blocks<F> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.1.position() == self.1.get_ref().len() as u64 {
                self.1 = Cursor::new(self.0()?);
            }
            self.1.read(buffer)
        }
    }
    let (mut content, mut blocks) = (folder.content(table, file)?, file.blocks_of(&(0..file.bytes)));
    let next =
        || Ok(wait(content.read(Vec::from_iter(blocks.next().map(|nth| file.block(nth)))))?.pop().unwrap_or_default());
    checksum::of(Blocks(next, Cursor::default()), file.bytes).context(folder.name_of(table, &file.name))
}

/// Version 1 let a user's table keep its name when a built-in table came to have it too.
fn rename_users_tables(lake: &mut Transaction) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for built_in in TableDef::all() {
        let Some(table) = lake.manifest.tables.get(built_in.name).cloned() else { continue };
        let Some(first) = table.files.first() else { continue };
        let Some(schema) = unless_damaged(lake.folder().read_schema(built_in.name, first))? else { continue };
        let fits = |field: &arrow::datatypes::Field| match schema.field_with_name(field.name()) {
            Ok(own) => own.data_type() == field.data_type(),
            Err(_) => field.is_nullable(),
        };
        let is_users = if built_in.recorded { table.stage.is_some() } else { !built_in.fields().iter().all(fits) };
        if !is_users {
            continue;
        }
        let names = iter::successors(Some(format!("user_{}", built_in.name)), |name| Some(format!("{name}_")));
        let name = names.into_iter().find(|name| !lake.manifest.tables.contains_key(name)).unwrap_or_default();
        let mut writer = lake.writer(schema).hashing_rows()?;
        let copied = lake.scan(built_in.name, &[], |batch| writer.write(batch));
        if unless_damaged(copied)?.is_some() {
            lake.replace(&name, writer.finish_table()?, table.stage, None);
            notes.push(format!("Your table {} is now {name}, because a built-in table has that name.", built_in.name));
        }
        lake.drop_table(built_in.name);
    }
    Ok(notes)
}

/// The file itself if it has all its table's columns and lists its apps, and else new files with its rows.
fn in_new_format(lake: &Transaction, table: &str, file: &DataFile, additions: &Additions) -> Result<Vec<DataFile>> {
    let (folder, definition) = (lake.folder(), TableDef::find(table));
    let (stored, footer) = (folder.read_schema(table, file)?, folder.footer(table, file)?);
    let schema = columns::widened(definition, &stored);
    let is_computed = definition.is_none_or(|table| !table.recorded);
    let mut keys = footer.file_metadata().key_value_metadata().into_iter().flatten().map(|entry| &entry.key);
    if schema == stored && (keys.any(|key| key == FOOTER_KEY) || !has_apps(&schema) && !is_computed) {
        return Ok(vec![file.clone()]);
    }
    let writer = lake.writer(Arc::clone(&schema));
    let mut writer = if is_computed { writer.hashing_rows()? } else { writer };
    folder.scan(table, std::slice::from_ref(file), &[], |rows| {
        writer.write(&additions.fill(table, file, rows, &schema)?)
    })?;
    writer.finish_table()
}
