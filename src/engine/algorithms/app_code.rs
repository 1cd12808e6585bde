//! Reads the code of one APK back from the tables `apk_*`.

use std::str::FromStr;

use datafusion::arrow::array::RecordBatch;
use rustc_hash::FxHashSet;
use tracelode_core::trace::code::{Access, Class, Code, Component, Field, Instruction, Method, Name, Opcode, View};
use tracelode_core::{Error, Result};
use tracelode_lake::{Columns, get};

use crate::engine::operator::{Group, Input};

pub(super) const CODE: &[Input] = &[
    Input::of("apk_classes", "class_id class superclass interfaces flags").called("classes").ordered_by(&["class_id"]),
    Input::of("apk_fields", "class_id field descriptor").called("fields").ordered_by(&["class_id", "field"]),
    Input::of("apk_methods", "method_id class_id method descriptor flags registers")
        .called("methods")
        .ordered_by(&["method_id"]),
    Input::of("apk_instructions", "method_id pc line opcode registers literal reference targets handlers")
        .called("instructions")
        .ordered_by(&["method_id", "pc"]),
    Input::of("apk_components", "kind class is_enabled actions")
        .called("components")
        .ordered_by(&["class", "kind", "actions"]),
    Input::of("apk_views", "class view_id on_click is_password").called("views").ordered_by(&["class", "view_id"]),
];

/// An instruction, and the facts that are made of it.
const INSTRUCTION_BYTES: usize = size_of::<Instruction>() + 64;

#[derive(Default)]
struct Names(FxHashSet<Name>);

impl Names {
    fn of(&mut self, text: &str) -> Name {
        self.0.get(text).cloned().unwrap_or_else(|| {
            let name: Name = text.into();
            self.0.insert(name.clone());
            name
        })
    }
}

fn numbers<T: FromStr, C: FromIterator<T>>(text: &str) -> Result<C> {
    let all: Result<C, _> = text.split_ascii_whitespace().map(str::parse).collect();
    all.map_err(|_| Error::Failed(format!("`{text}` is no list of numbers")))
}

fn each_batch(group: &mut Group<'_>, input: usize, mut each: impl FnMut(&RecordBatch) -> Result<()>) -> Result<()> {
    while let Some(batch) = group.next(input)? {
        group.reserve(batch.num_rows() * INSTRUCTION_BYTES)?;
        each(&batch)?;
    }
    Ok(())
}

/// Also gives the `method_id` of each method, in their order.
pub(super) fn read(group: &mut Group<'_>) -> Result<(Code, Vec<i32>)> {
    let (mut code, mut names) = (Code::default(), Names::default());
    // A query may leave out classes and methods, so their ids are looked up.
    let (mut class_ids, mut method_ids, mut methods) = (Vec::new(), Vec::new(), Vec::new());
    let place = |ids: &[i32], id: i32| ids.binary_search(&id).ok();
    each_batch(group, 0, |batch| {
        let [classes, supers, interfaces] = batch.all_texts(["class", "superclass", "interfaces"])?;
        class_ids.extend(batch.ints("class_id")?.values());
        code.classes.extend(batch.ints("flags")?.values().iter().enumerate().map(|(row, flags)| Class {
            name: names.of(classes.value(row)),
            access: Access(flags.cast_unsigned()),
            superclass: get(supers, row).map(|name| names.of(name)),
            interfaces: interfaces.value(row).split_ascii_whitespace().map(|name| names.of(name)).collect(),
            ..Class::default()
        }));
        Ok(())
    })?;
    each_batch(group, 1, |batch| {
        let (classes, fields, descriptors) =
            (batch.ints("class_id")?, batch.texts("field")?, batch.texts("descriptor")?);
        for (row, class) in (0..batch.num_rows()).filter_map(|row| Some((row, place(&class_ids, classes.value(row))?)))
        {
            let (name, descriptor) = (names.of(fields.value(row)), names.of(descriptors.value(row)));
            code.classes[class].fields.push(Field { name, descriptor, access: Access::default() });
        }
        Ok(())
    })?;
    each_batch(group, 2, |batch| {
        let (ids, classes, own_names) = (batch.ints("method_id")?, batch.ints("class_id")?, batch.texts("method")?);
        let (descriptors, flags, registers) =
            (batch.texts("descriptor")?, batch.ints("flags")?, batch.ints("registers")?);
        for (row, class) in (0..batch.num_rows()).filter_map(|row| Some((row, place(&class_ids, classes.value(row))?)))
        {
            let (name, descriptor) = (names.of(own_names.value(row)), names.of(descriptors.value(row)));
            let (access, registers) = (Access(flags.value(row).cast_unsigned()), registers.value(row) as u16);
            method_ids.push(ids.value(row));
            methods.push((class, Method { name, descriptor, access, registers, instructions: Vec::new() }));
        }
        Ok(())
    })?;
    each_batch(group, 3, |batch| {
        let [opcodes, registers, references, targets, handlers] =
            batch.all_texts(["opcode", "registers", "reference", "targets", "handlers"])?;
        let (ids, pcs, lines, literals) =
            (batch.ints("method_id")?, batch.ints("pc")?, batch.ints("line")?, batch.counts("literal")?);
        for (row, method) in (0..batch.num_rows()).filter_map(|row| Some((row, place(&method_ids, ids.value(row))?))) {
            let unknown = || Error::Failed(format!("`{}` is no opcode", opcodes.value(row)));
            methods[method].1.instructions.push(Instruction {
                pc: pcs.value(row).cast_unsigned(),
                line: get(lines, row).map(i32::cast_unsigned),
                opcode: Opcode::named(opcodes.value(row)).ok_or_else(unknown)?,
                registers: numbers::<u16, _>(registers.value(row))?,
                literal: get(literals, row),
                reference: get(references, row).map(|name| names.of(name)),
                targets: numbers::<u32, _>(get(targets, row).unwrap_or_default())?,
                handlers: get(handlers, row).map(numbers::<u32, _>).transpose()?,
            });
        }
        Ok(())
    })?;
    let mut methods: Vec<_> = methods.into_iter().zip(method_ids).collect();
    methods.sort_by_key(|((class, _), _)| *class);
    let method_ids = methods.iter().map(|(_, id)| *id).collect();
    methods.into_iter().for_each(|((class, method), _)| code.classes[class].methods.push(method));
    read_resources(group, &mut code).map(|()| (code, method_ids))
}

fn read_resources(group: &mut Group<'_>, code: &mut Code) -> Result<()> {
    each_batch(group, 4, |batch| {
        let (kinds, classes, actions, enabled) =
            (batch.texts("kind")?, batch.texts("class")?, batch.texts("actions")?, batch.bools("is_enabled")?);
        code.components.extend((0..batch.num_rows()).map(|row| Component {
            kind: kinds.value(row).to_owned(),
            class: classes.value(row).to_owned(),
            is_enabled: enabled.value(row),
            actions: actions.value(row).lines().map(str::to_owned).collect(),
        }));
        Ok(())
    })?;
    each_batch(group, 5, |batch| {
        let (classes, ids, clicks, passwords) =
            (batch.texts("class")?, batch.ints("view_id")?, batch.texts("on_click")?, batch.bools("is_password")?);
        code.views.extend((0..batch.num_rows()).map(|row| View {
            file: String::new(),
            class: classes.value(row).to_owned(),
            id: get(ids, row).map(i32::cast_unsigned),
            on_click: get(clicks, row).map(str::to_owned),
            is_password: passwords.value(row),
        }));
        Ok(())
    })
}
