//! Writes an .xlsx file with one sheet. Unlike CSV, it says which cells are text and which are
//! numbers, so no spreadsheet has to guess.

use std::{
    fmt::Write as _,
    io::{Cursor, Write},
};

use anyhow::Result;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::Cell;
use crate::text::shortened;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const TYPES: &str = "application/vnd.openxmlformats";

/// Excel allows 32,767 UTF-16 units in a cell, and a character may take two.
const MAX_CELL_CHARACTERS: usize = 16_000;

/// Returns the file's bytes. The first row is the heading, which stays in view.
pub(crate) fn workbook(rows: &[Vec<Cell>]) -> Result<Vec<u8>> {
    let relation = |kind: &str, target: &str| {
        format!(
            r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="r1" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="{TYPES}-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="{TYPES}-officedocument.spreadsheetml.sheet.main+xml"/><Override PartName="/xl/worksheets/sheet1.xml" ContentType="{TYPES}-officedocument.spreadsheetml.worksheet+xml"/></Types>"#
    );
    let book = format!(
        r#"<workbook xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><sheets><sheet name="Sheet1" sheetId="1" r:id="r1"/></sheets></workbook>"#
    );
    let parts = [
        ("[Content_Types].xml", types),
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", sheet(rows)?),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, SimpleFileOptions::default())?;
        write!(zip, "{DECLARATION}\n{xml}")?;
    }
    Ok(zip.finish()?.into_inner())
}

fn sheet(rows: &[Vec<Cell>]) -> Result<String> {
    let mut xml = format!(
        r#"<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>"#
    );
    for column in 0..rows.first().map_or(0, Vec::len) {
        let lengths =
            rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.value().chars().count());
        let (number, width) = (column + 1, lengths.max().unwrap_or(0).min(40) + 2);
        write!(xml, r#"<col min="{number}" max="{number}" width="{width}" customWidth="1"/>"#)?;
    }
    xml += "</cols><sheetData>";
    for (row, cells) in (1..).zip(rows) {
        write!(xml, r#"<row r="{row}">"#)?;
        for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.value().is_empty())
        {
            let place = format!("{}{row}", column_name(column));
            match cell {
                Cell::Bare(number) if number.parse().is_ok_and(f64::is_finite) => {
                    write!(xml, r#"<c r="{place}"><v>{number}</v></c>"#)?
                }
                _ => write!(
                    xml,
                    r#"<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#,
                    escaped(cell.value())
                )?,
            }
        }
        xml += "</row>";
    }
    Ok(xml + "</sheetData></worksheet>")
}

/// The columns are named A to Z, then AA and so on.
fn column_name(column: usize) -> String {
    let before = (column / 26).checked_sub(1).map(column_name).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// A spreadsheet reads `_x0041_` as the letter A, and XML allows neither U+FFFE nor U+FFFF.
fn escaped(text: &str) -> String {
    let text = shortened(text, MAX_CELL_CHARACTERS).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let is_code = |rest: &str| {
        rest.get(..4).is_some_and(|it| u16::from_str_radix(it, 16).is_ok())
            && rest[4..].starts_with('_')
    };
    let mut parts = text.split("_x");
    let start = parts.next().unwrap_or_default().to_owned();
    let text =
        parts.fold(start, |all, rest| all + if is_code(rest) { "_x005F_x" } else { "_x" } + rest);
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_named_as_in_a_spreadsheet() {
        assert_eq!([0, 25, 26, 27, 701, 702].map(column_name), ["A", "Z", "AA", "AB", "ZZ", "AAA"]);
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(escaped("<a>&_x0041_ max_xy"), "&lt;a&gt;&amp;_x005F_x0041_ max_xy");
    }
}
