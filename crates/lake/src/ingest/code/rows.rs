//! The code of an app as rows of the tables `apk_*`.

use std::fmt::Display;

use itertools::Itertools;
use tracelode_core::Result;
use tracelode_core::trace::code::Method;

use super::Content;
use crate::ingest::tables::Tables;
use crate::row;

fn spaced<T: Display>(things: &[T]) -> String {
    things.iter().join(" ")
}

/// Returns the number of instructions.
pub(super) fn add(tables: &mut Tables, content: &Content, source: &str, arrival: Option<i64>) -> Result<usize> {
    let (Content { id, app, build, package }, code) = (content, &content.package.code);
    let (mut methods, mut instructions) = (0_usize, 0_usize);
    for (class_id, class) in code.classes.iter().enumerate() {
        let name: &str = &class.name;
        tables.push("apk_classes", row! {
            app: app, apk_id: id, class_id: class_id, class: name, superclass: class.superclass.as_deref(),
            interfaces: &spaced(&class.interfaces), access: class.access.visibility(), flags: class.access.0.cast_signed(),
            source_file: class.source_file.as_deref(),
        })?;
        for field in &class.fields {
            tables.push(
                "apk_fields",
                row! {
                    app: app, apk_id: id, class_id: class_id, class: name, field: &*field.name,
                    descriptor: &*field.descriptor, flags: field.access.0.cast_signed(),
                },
            )?;
        }
        for method in &class.methods {
            tables.push("apk_methods", row! {
                app: app, apk_id: id, method_id: methods, class_id: class_id, class: name, method: &*method.name,
                descriptor: &*method.descriptor, access: method.access.visibility(), flags: method.access.0.cast_signed(),
                registers: i32::from(method.registers), instructions: method.instructions.len(),
            })?;
            add_instructions(tables, content, methods, method)?;
            (methods, instructions) = (methods + 1, instructions + method.instructions.len());
        }
    }
    for component in &code.components {
        tables.push(
            "apk_components",
            row! {
                app: app, apk_id: id, kind: &component.kind, class: &component.class, is_enabled: component.is_enabled,
                actions: &component.actions.join("\n"),
            },
        )?;
    }
    for view in &code.views {
        tables.push(
            "apk_views",
            row! {
                app: app, apk_id: id, file: &view.file, class: &view.class, view_id: view.id.map(u32::cast_signed),
                on_click: &view.on_click, is_password: view.is_password,
            },
        )?;
    }
    tables.push("apk_files", row! {
        apk_id: id, app: app, build: build, source: source, dex_files: package.dex_files, classes: code.classes.len(),
        methods: methods, instructions: instructions, arrival: arrival,
    })?;
    Ok(instructions)
}

fn add_instructions(
    tables: &mut Tables,
    Content { id, app, .. }: &Content,
    method_id: usize,
    method: &Method,
) -> Result<()> {
    method.instructions.iter().try_for_each(|it| {
        let targets = (!it.targets.is_empty()).then(|| spaced(&it.targets));
        tables.push("apk_instructions", row! {
            app: app, apk_id: id, method_id: method_id, pc: it.pc.cast_signed(), line: it.line.map(u32::cast_signed),
            opcode: it.opcode.name(), registers: &spaced(&it.registers), literal: it.literal,
            reference: it.reference.as_deref(), targets: &targets, handlers: &it.handlers.as_deref().map(spaced),
        })
    })
}
