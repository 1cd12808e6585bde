//! `--help` with the commands grouped by job, which clap cannot do by itself.

use clap::Command;
use clap::builder::Styles;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Start", &["test", "demo", "init"]),
    ("Record an app", &["explore", "fuzz", "record", "play"]),
    ("Find bugs", &["analyze", "compare", "property", "report"]),
    ("Reproduce a finding", &["rerun", "minimize", "export"]),
    ("Follow data through code", &["record-jvm", "explain", "specs", "taint"]),
    ("Work with the lake", &["ingest", "sql", "run", "lake", "cluster"]),
    ("Other", &["completions"]),
];

pub(in crate::cli) fn with_groups(command: Command) -> Command {
    let styles = Styles::default();
    let (header, literal, mut groups) = (styles.get_header(), styles.get_literal(), String::new());
    for (job, names) in GROUPS {
        groups += &format!("{header}{job}:{header:#}\n");
        for (name, about) in names.iter().filter_map(|name| Some((name, command.find_subcommand(name)?.get_about()?))) {
            groups += &format!("  {literal}{name:<11}{literal:#}  {about}\n");
        }
        groups += "\n";
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = super::super::Cli::command();
        let mut all = Vec::from_iter(command.get_subcommands().map(Command::get_name));
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        all.sort();
        grouped.sort();
        assert_eq!(grouped, all);
    }
}
