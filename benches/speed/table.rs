//! The table, printed a row at a time: a column for each method, and one for figures that belong to no method.

use anyhow::Result;
use quietude::Method;

/// What a figure is held to.
#[derive(Clone, Copy)]
pub enum Target {
    None,
    AtMost(f64),
    AtLeast(f64),
    /// For Auto, and for the other methods.
    AtLeastByMethod(f64, f64),
}

impl Target {
    fn text(self) -> String {
        match self {
            Self::None => String::new(),
            Self::AtMost(0.0) => "0".into(),
            Self::AtMost(most) => format!("≤ {most}"),
            Self::AtLeast(least) => format!("≥ {least}"),
            Self::AtLeastByMethod(auto, others) => format!("≥ {auto} for Auto, else {others}"),
        }
    }

    fn is_missed(self, method: Option<Method>, value: f64) -> bool {
        match self {
            Self::None => false,
            Self::AtMost(most) => value > most,
            Self::AtLeast(least) => value < least,
            Self::AtLeastByMethod(auto, others) => value < if method == Some(Method::Auto) { auto } else { others },
        }
    }
}

pub struct Table {
    /// The methods to measure, in the order of their columns.
    pub methods: Vec<Method>,
}

impl Table {
    pub fn start(methods: Vec<Method>) -> Self {
        let names: String = methods.iter().map(|method| format!(" {} |", method.name())).collect();
        println!("| Measure |{names} No method | Target | Met |\n|---|{}---|---|", "--:|".repeat(methods.len() + 1));
        Self { methods }
    }

    pub fn heading(&self, title: &str) {
        println!("| **{title}** |{}", " |".repeat(self.methods.len() + 3));
    }

    /// One result for each method.
    pub fn each<T>(&self, measure: impl FnMut(Method) -> Result<T>) -> Result<Vec<T>> {
        self.methods.iter().copied().map(measure).collect()
    }

    /// A value for each of the first methods. NaN stands for a figure that could not be measured here.
    pub fn row(&self, name: &str, values: impl IntoIterator<Item = f64>, target: Target) {
        let cells: Vec<_> = self.methods.iter().copied().map(Some).zip(values).collect();
        self.print(name, &cells, target);
    }

    /// A figure that belongs to no method.
    pub fn single(&self, name: &str, value: f64, target: Target) {
        self.print(name, &[(None, value)], target);
    }

    fn print(&self, name: &str, cells: &[(Option<Method>, f64)], target: Target) {
        let columns = self.methods.iter().copied().map(Some).chain([None]);
        let text = columns.map(|column| match cells.iter().find(|cell| cell.0 == column) {
            Some(&(_, value)) if target.is_missed(column, value) => format!(" **{}** |", number(value)),
            Some(&(_, value)) => format!(" {} |", number(value)),
            None => " |".into(),
        });
        let verdict = match target {
            Target::None => "",
            _ if cells.iter().any(|&(method, value)| target.is_missed(method, value)) => "**no**",
            _ if cells.iter().any(|cell| cell.1.is_nan()) => "",
            _ => "yes",
        };
        println!("| {name} |{} {} | {verdict} |", text.collect::<String>(), target.text());
    }
}

/// About three digits.
fn number(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => "not measured".into(),
        size if size >= 100.0 || size.fract() == 0.0 => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

/// Each value over its counterpart.
pub fn ratios<'a>(values: &'a [f64], bases: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    values.iter().zip(bases).map(|(value, base)| value / base)
}
