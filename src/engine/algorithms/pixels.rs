//! `group_screenshots`, `region_widgets` and `learn_responses`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{self, Digest};
use tracelode_core::{Error, Result};
use tracelode_gui::pixels::{
    Features, LIKENESS, Region, RegionAgent, Transition, group, layout_of, screen_name, unpack,
};
use tracelode_lake::ColumnType::{Binary, Int32, Int64};
use tracelode_lake::{Columns, TableDef, get, row};

use crate::engine::operator::{Algorithm, Call, Group, Input, Setting};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "group_screenshots",
    about: "Gives each screenshot a layout, and the screen that it shows. Gives the columns of `pixel_screens`.",
    keys: &["app"],
    inputs: &[Input::of("pixel_screens", "image_id package in_app")
        .with(&[("regions", Binary), ("visits", Int64)])
        .called("screenshots")
        .ordered_by(&["image_id"])],
    lookups: None,
    options: &[Setting::Share("likeness", LIKENESS)],
    output: || TableDef::schema_of("pixel_screens"),
    run: group_screenshots,
});

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "region_widgets",
    about: "Makes widgets of the regions of each layout. Gives the columns of `widgets`.",
    keys: &["app"],
    inputs: &[Input::of("layouts", "layout_id").with(&[("regions", Binary)]).ordered_by(&["layout_id"])],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("pixel_widgets"),
    run: region_widgets,
});

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "learn_responses",
    about: "Learns from recorded taps which regions respond, as `--strategy pixels` does. Gives the columns of `pixel_responses`.",
    keys: &["app"],
    inputs: &[
        Input::of("pixel_regions", "image_id regions").called("screenshots").ordered_by(&["image_id"]),
        Input::of("pixel_frames", "run_id seq kind before_image after_image later_image")
            .with(&[("picture_x", Int32), ("picture_y", Int32)])
            .called("frames")
            .ordered_by(&["run_id", "seq"]),
    ],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("pixel_responses"),
    run: learn_responses,
});

/// The regions themselves, and what an agent or a layout keeps of each.
const REGION_BYTES: usize = 2 * size_of::<Region>();

fn regions(bytes: Option<&[u8]>, id: &str) -> Result<Vec<Region>> {
    bytes.and_then(unpack).ok_or_else(|| Error::Failed(format!("the regions of {id} are not from find_regions")))
}

struct Shown {
    image_id: String,
    package: Option<String>,
    in_app: bool,
    layout: usize,
}

fn group_screenshots(rows: &mut Group<'_>, call: &Call) -> Result<()> {
    let (mut shown, mut layouts, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    while let Some(batch) = rows.next(0)? {
        let (ids, packed, packages) = (batch.texts("image_id")?, batch.binaries("regions")?, batch.texts("package")?);
        let (in_app, visits) = (batch.bools("in_app")?, batch.counts("visits")?);
        for row in 0..batch.num_rows() {
            let regions = regions(get(packed, row), ids.value(row))?;
            let content = layout_of(&regions).content_hash();
            let layout = *numbers.entry(content).or_insert(layouts.len());
            if layout == layouts.len() {
                rows.reserve(regions.len() * REGION_BYTES)?;
                layouts.push((0, content, regions));
            }
            layouts[layout].0 += visits.value(row);
            let (image_id, package) = (ids.value(row).to_owned(), get(packages, row).map(str::to_owned));
            shown.push(Shown { image_id, package, in_app: in_app.value(row), layout });
        }
    }
    // The most visited lead, since they change least as runs are added.
    let mut order: Vec<usize> = (0..layouts.len()).collect();
    order.sort_by_key(|&layout| (-layouts[layout].0, layouts[layout].1));
    let ordered: Vec<&[Region]> = order.iter().map(|&layout| layouts[layout].2.as_slice()).collect();
    let mut leaders = vec![0; layouts.len()];
    group(&ordered, call.option("likeness")?).into_iter().zip(&order).for_each(|(lead, &it)| leaders[it] = order[lead]);

    let app = rows.key(0);
    shown.iter().try_for_each(|Shown { image_id, package, in_app, layout }| {
        let ((_, content, regions), screen) = (&layouts[*layout], screen_name(layouts[leaders[*layout]].1));
        let layout_id = Digest::default().text(app.as_str()).text(package.as_deref()).number(content.0).finish();
        rows.emit(row! {
            app: &app, image_id: image_id, layout_id: layout_id, screen: &screen, package: package, in_app: *in_app,
            width: regions[0].bounds.width(), height: regions[0].bounds.height(), widgets: regions.len(),
        })
    })
}

fn region_widgets(rows: &mut Group<'_>, _: &Call) -> Result<()> {
    let app = rows.key(0);
    while let Some(batch) = rows.next(0)? {
        let (ids, packed) = (batch.texts("layout_id")?, batch.binaries("regions")?);
        for row in 0..batch.num_rows() {
            let layout = layout_of(&regions(get(packed, row), ids.value(row))?);
            for (idx, widget) in layout.widgets().iter().enumerate() {
                let [x1, y1, x2, y2] = widget.bounds;
                rows.emit(row! {
                    layout_id: ids.value(row), app: &app, idx: idx, parent: widget.parent, depth: layout.depth(idx),
                    last_descendant: layout.end(idx) - 1, class: &widget.class, resource_id: &widget.resource_id,
                    text: &widget.text, description: &widget.description, x1: x1, y1: y1, x2: x2, y2: y2,
                    visible: true, enabled: true, clickable: false, long_clickable: false, scrollable: false,
                    checkable: false, editable: false, checked: false, selected: false, focused: false,
                    password: false, double_clickable: false, context_clickable: false, draggable: false,
                    expanded: false, invalid: false,
                })?;
            }
        }
    }
    Ok(())
}

fn learn_responses(rows: &mut Group<'_>, _: &Call) -> Result<()> {
    let mut screenshots = std::collections::BTreeMap::new();
    while let Some(batch) = rows.next(0)? {
        let (ids, packed) = (batch.texts("image_id")?, batch.binaries("regions")?);
        for row in 0..batch.num_rows() {
            let regions = regions(get(packed, row), ids.value(row))?;
            rows.reserve(regions.len() * REGION_BYTES)?;
            screenshots.insert(ids.value(row).to_owned(), Arc::new(Features::of_regions(regions)));
        }
    }
    let mut agent = RegionAgent::default();
    while let Some(batch) = rows.next(1)? {
        let (kinds, xs, ys) = (batch.texts("kind")?, batch.ints("picture_x")?, batch.ints("picture_y")?);
        let images = batch.all_texts(["before_image", "after_image", "later_image"])?;
        let transition = |row: usize| {
            let input = trace::Input::at_point(kinds.value(row), (get(xs, row)?, get(ys, row)?), None)?;
            let [before, after, later] = images.map(|ids| screenshots.get(get(ids, row)?).cloned());
            Some(Transition { before: before?, input, later: later.or(after.clone())?, after: after?, coverage: None })
        };
        (0..batch.num_rows()).filter_map(transition).for_each(|transition| agent.learn(&transition));
    }
    let app = rows.key(0);
    for (image_id, screen) in &screenshots {
        for (idx, belief) in agent.beliefs(screen).into_iter().enumerate() {
            let ([x1, y1, x2, y2], responds) = (belief.bounds, (f64::from(belief.responds) * 1e3).round() / 1e3);
            rows.emit(row! {
                app: &app, image_id: image_id, idx: idx, shape: belief.shape.into_str(), x1: x1, y1: y1, x2: x2, y2: y2,
                responds: responds,
            })?;
        }
    }
    Ok(())
}
