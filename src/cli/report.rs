//! The report of a run, as CSV or JSON. Main thread; it allocates.

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::inputs::has_extension;

const VERSION: u32 = 1;

/// What was measured in one file. Levels are rounded to 0.1 dB and times to 1 ms.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    pub duration_s: Option<f64>,
    pub rate_hz: Option<u32>,
    pub channels: Option<usize>,
    pub noise_dbfs: Option<f64>,
    pub reduction_db: Option<f64>,
    pub periods_s: Vec<f64>,
    pub dictionary: Option<String>,
    pub risky_moments_s: Vec<f64>,
    pub clipped_samples: Option<u64>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Done,
    /// An earlier run's result was kept.
    Kept,
    Failed,
}

#[derive(Serialize)]
pub struct Row {
    pub input: String,
    pub output: String,
    pub status: Status,
    #[serde(flatten)]
    pub findings: Findings,
    pub error: Option<String>,
}

const COLUMNS: [&str; 14] = [
    "input",
    "output",
    "status",
    "duration_s",
    "rate_hz",
    "channels",
    "noise_dbfs",
    "reduction_db",
    "periods_s",
    "dictionary",
    "risky_moments_s",
    "clipped_samples",
    "warnings",
    "error",
];

#[derive(Clone, Copy)]
pub enum Kind {
    Csv,
    Json,
}

impl Kind {
    pub fn of(path: &Path) -> Result<Self> {
        match () {
            () if has_extension(path, &["csv"]) => Ok(Self::Csv),
            () if has_extension(path, &["json"]) => Ok(Self::Json),
            () => bail!("a report's name must end in .csv or .json"),
        }
    }

    pub fn render(self, rows: &[Row]) -> Result<Vec<u8>> {
        match self {
            Self::Json => {
                #[derive(Serialize)]
                struct Report<'a> {
                    version: u32,
                    files: &'a [Row],
                }
                Ok((serde_json::to_string_pretty(&Report { version: VERSION, files: rows })? + "\n").into_bytes())
            }
            Self::Csv => {
                // Without the byte order mark, Excel garbles accents.
                let header = format!("\u{feff}{}\n", COLUMNS.join(",")).into_bytes();
                // All text is quoted, so that a spreadsheet that splits at semicolons does not split a name.
                let mut table = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(header);
                for row in rows {
                    let row = serde_json::to_value(row)?;
                    table.write_record(COLUMNS.map(|column| cell(&row[column])))?;
                }
                Ok(table.into_inner()?)
            }
        }
    }
}

fn cell(value: &serde_json::Value) -> String {
    use serde_json::Value;
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run these as formulas. The apostrophe is its own mark for text.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" | "),
        number => number.to_string(),
    }
}
