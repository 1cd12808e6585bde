//! Reads a table of STAMP's flows, with tabs between the columns.

use tracelode_core::Result;

use super::claim;
use crate::specs::models::{ModelFile, Parameters, Selector};
use crate::specs::signature::parameter_list;

const HEADER: &str = "class\tmethod\tparameters\tsource\tsink";

/// Says whether the file is such a table.
pub fn read(text: &str, file: &mut ModelFile) -> Result<bool> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    match lines.next() {
        Some((_, HEADER)) => {}
        Some((number, header)) if header.starts_with("class\t") => {
            return Err(file.error(number, format_args!("the columns must be {}", HEADER.replace('\t', ", "))));
        }
        _ => return Ok(false),
    }
    for (number, line) in lines {
        if let [class, method, parameters, source, sink] = line.split('\t').collect::<Vec<_>>()[..] {
            let selector = Selector::new(class, method, Parameters::Types(parameter_list(parameters)));
            file.list(selector, [claim(source, sink, &[], number)]);
        } else {
            file.warn(number, "a row needs 5 values");
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::specs::testing::{listing, read_files};

    #[test]
    fn labels_are_no_flows_but_the_sink_of_this_is() {
        let rows = "a.B\tput\tE,String...\targ#2\t!this\na.B\tid\t\t$ID\treturn\na.B\tid\t\tthis\t!this\na.B\n";
        let models = read_files(&[("a.tsv", format!("{HEADER}\n{rows}"))]).unwrap();
        assert_eq!(listing(&models), ["a.B.id()", "a.B.put(E,String[]) arg#2>this"]);
        assert_eq!(
            models.left_out.to_string(),
            "1 × entry that was not understood\n1 × flow from a thing to itself\n1 × source or sink label\n"
        );
    }
}
