//! Table functions that are a query with arguments, for looking at screen trees.

use std::sync::Arc;

use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::{exec_datafusion_err, plan_err};
use datafusion::datasource::ViewTable;
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::Expr;
use futures::FutureExt;

#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Shortcut {
    pub name: &'static str,
    pub arguments: &'static [&'static str],
    pub about: &'static str,
    /// With `$1`, `$2` for the arguments.
    pub query: &'static str,
}

pub(in crate::engine) const SHORTCUTS: [Shortcut; 4] = [
    Shortcut {
        name: "screen_tree",
        arguments: &["layout_id"],
        about: "A layout as an indented outline, with what each widget handles.",
        query: "SELECT idx, repeat('  ', depth) || widget_name(class, resource_id, coalesce(nullif(text, ''), description)) AS widget,
                    short_id(resource_id) AS id,
                    concat_ws(' ', CASE WHEN clickable THEN 'tap' END, CASE WHEN long_clickable THEN 'long-press' END,
                        CASE WHEN double_clickable THEN 'double-tap' END,
                        CASE WHEN scrollable THEN 'scroll' END, CASE WHEN editable THEN 'type' END,
                        CASE WHEN checked THEN 'checked' END, CASE WHEN NOT enabled THEN 'disabled' END,
                        CASE WHEN NOT visible THEN 'hidden' END) AS notes,
                    x1, y1, x2, y2
                FROM widgets WHERE layout_id = $1 ORDER BY idx",
    },
    Shortcut {
        name: "subtree",
        arguments: &["layout_id", "idx"],
        about: "The rows of `widgets` for a widget and its descendants.",
        query: "SELECT w.* FROM widgets w JOIN widgets r ON w.layout_id = r.layout_id AND w.idx BETWEEN r.idx AND r.last_descendant
                WHERE r.layout_id = $1 AND r.idx = $2 ORDER BY w.idx",
    },
    Shortcut {
        name: "find_widgets",
        arguments: &["words"],
        about: "The rows of `widgets` whose text, description or resource id contains the words, in any case.",
        query: "SELECT * FROM widgets
                WHERE contains(lower(text), lower($1)) OR contains(lower(description), lower($1)) OR contains(lower(short_id(resource_id)), lower($1))",
    },
    Shortcut {
        name: "layout_diff",
        arguments: &["before_layout", "after_layout"],
        about: "The visible widgets that were added, removed or altered between two layouts of an app.",
        query: "SELECT change, before_idx, after_idx, before_widget, after_widget
                FROM diff_layouts(
                    (SELECT app, layout_id, '' AS screen_type, '' AS screen_name, in_app FROM layouts WHERE layout_id IN ($1, $2)),
                    (SELECT * FROM masks WHERE false),
                    (SELECT * FROM widgets WHERE layout_id IN ($1, $2)),
                    (SELECT DISTINCT app, $1 AS before_layout, $2 AS after_layout FROM layouts WHERE layout_id IN ($1, $2)))
                ORDER BY after_idx, before_idx",
    },
];

impl Shortcut {
    pub fn usage(&self) -> String {
        format!("{}({})", self.name, self.arguments.join(", "))
    }
}

impl TableFunctionImpl for Shortcut {
    fn call_with_args(&self, call: TableFunctionArgs<'_, '_>) -> Result<Arc<dyn TableProvider>> {
        let literal = |arg: &Expr| arg.as_literal().map(|value| super::text_literal(&value.to_string()));
        let Some(values) = call
            .exprs()
            .iter()
            .map(literal)
            .collect::<Option<Vec<_>>>()
            .filter(|values| values.len() == self.arguments.len())
        else {
            return plan_err!("expected {}, with a constant for each argument", self.usage());
        };
        let mut statement = super::parse_query(self.query)?;
        super::bind(&mut statement, |name| values.get(name.parse::<usize>().ok()?.checked_sub(1)?).cloned())?;
        // Planning is async only for catalogues that fetch; the lake's tables are at hand.
        let state = call.session().as_any().downcast_ref::<SessionState>();
        let plan = state.and_then(|state| state.statement_to_plan(super::wrap(statement)).now_or_never());
        let plan = plan.ok_or_else(|| {
            exec_datafusion_err!("{} needs a session in which the lake's tables are registered", self.name)
        })??;
        Ok(Arc::new(ViewTable::new(plan, None)))
    }
}
