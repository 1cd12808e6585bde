//! The findings as JUnit XML: a suite for each app, and a case for each finding.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use tracelode_core::text::printable;

use super::apps::App;
use super::findings::{Finding, Findings};
use super::warnings::Warning;

type Xml = Writer<Vec<u8>>;

pub(super) fn render(findings: &Findings) -> io::Result<String> {
    let of_app = |app: &App| findings.findings.iter().filter(|finding| finding.app == app.app).collect::<Vec<_>>();
    let suites: Vec<(&App, Vec<&Finding>)> = findings.apps.iter().map(|app| (app, of_app(app))).collect();
    let cases = suites.iter().map(|(_, findings)| findings.len().max(1)).sum();
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut xml, "testsuites", "tracelode", cases, &findings.findings.iter().collect::<Vec<_>>(), |xml| {
        suites.iter().try_for_each(|(app, own)| suite(xml, app, own, &findings.warnings))
    })?;
    String::from_utf8(xml.into_inner()).map_err(io::Error::other)
}

/// An element that counts the cases in it.
fn group(
    xml: &mut Xml,
    element: &str,
    name: &str,
    cases: usize,
    findings: &[&Finding],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let skipped = findings.iter().filter(|finding| finding.accepted).count();
    let counts = [("tests", cases), ("failures", findings.len() - skipped), ("errors", 0), ("skipped", skipped)];
    let counts = counts.map(|(name, count)| (name, count.to_string()));
    xml.create_element(element)
        .with_attribute(("name", name))
        .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
        .write_inner_content(content)
        .map(drop)
}

fn suite(xml: &mut Xml, app: &App, findings: &[&Finding], warnings: &[Warning]) -> io::Result<()> {
    let name = legal(&app.app);
    group(xml, "testsuite", &name, findings.len().max(1), findings, |xml| {
        let property = |xml: &mut Xml| {
            let headline = legal(&app.headline);
            xml.create_element("property")
                .with_attributes([("name", "headline"), ("value", &headline)])
                .write_empty()
                .map(drop)
        };
        xml.create_element("properties").write_inner_content(property)?;
        // CI servers take a report without any case for a broken job.
        if findings.is_empty() {
            let attributes = [("classname", name.as_str()), ("name", "no findings"), ("time", "0")];
            xml.create_element("testcase").with_attributes(attributes).write_empty()?;
        }
        findings.iter().try_for_each(|finding| case(xml, &name, finding))?;
        let own = warnings.iter().filter(|warning| warning.app.as_ref().is_none_or(|own| *own == app.app));
        let lines =
            [format!("{}: {}", app.app, app.headline)].into_iter().chain(own.map(|it| format!("warning: {it}")));
        let text = lines.map(|line| legal(&line)).collect::<Vec<_>>().join("\n");
        xml.create_element("system-out").write_text_content(BytesText::new(&text)).map(drop)
    })
}

fn case(xml: &mut Xml, app: &str, finding: &Finding) -> io::Result<()> {
    // Servers follow a case by its name, so the summary with its counts is no part of it.
    let name = legal(&format!("{} {}", finding.oracle, finding.finding_id));
    let summary = legal(&finding.summary);
    let outcome = |xml: &mut Xml| {
        if finding.accepted {
            let reason = finding.reason.as_ref().map(|reason| format!(" ({})", legal(reason))).unwrap_or_default();
            let message = format!("Accepted in the baseline{reason}: {summary}");
            return xml.create_element("skipped").with_attribute(("message", message.as_str())).write_empty().map(drop);
        }
        let details = finding.paragraphs().flatten();
        let lines: Vec<String> = [summary.clone()].into_iter().chain(details.map(|line| legal(&line))).collect();
        xml.create_element("failure")
            .with_attributes([("type", legal(&finding.oracle).as_str()), ("message", summary.as_str())])
            .write_text_content(BytesText::new(&lines.join("\n")))
            .map(drop)
    };
    let attributes = [("classname", app), ("name", name.as_str()), ("time", "0")];
    xml.create_element("testcase").with_attributes(attributes).write_inner_content(outcome).map(drop)
}

/// XML 1.0 cannot hold most control characters, nor these two, even as references.
fn legal(text: &str) -> String {
    printable(text).replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}
