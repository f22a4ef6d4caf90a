//! How a package's tests are made, as its `generators.yaml` or its `problem.xml` says.

use std::collections::BTreeMap;

use serde_json::Value;

use super::program::ProgramPath;

#[derive(Debug, Default)]
pub struct TestPlan {
    /// The file that it was read from.
    pub file: &'static str,
    pub recipes: Vec<TestRecipe>,
    /// The settings of groups and tests, by the path that their file would have. A file that exists comes first.
    pub settings: BTreeMap<String, Value>,
    /// What was not understood. There is a line for each.
    pub gaps: Vec<String>,
}

/// How one test is made. The steps come in the order of the fields, and a later one replaces an earlier one's files.
#[derive(Debug, Clone, Default)]
pub struct TestRecipe {
    /// The paths that its two files have within the package.
    pub input: String,
    pub answer: String,
    /// The input of the test that this one is another name for.
    pub same_as: Option<String>,
    pub generator: Option<GeneratorCall>,
    /// The path of a test to copy, without its extension.
    pub copy: Option<String>,
    /// Files that are given whole, each by its extension.
    pub texts: Vec<(&'static str, String)>,
    /// What gives the answer, if the steps above do not.
    pub answerer: Answerer,
}

#[derive(Debug, Clone)]
pub struct GeneratorCall {
    pub program: ProgramPath,
    /// The arguments for each try. The next is taken if the generator fails.
    pub tries: Vec<Vec<String>>,
    /// The input is the file of this name if the generator writes one, and otherwise what it prints.
    pub file: String,
}

#[derive(Debug, Clone, Default)]
pub enum Answerer {
    #[default]
    Nobody,
    /// The answer is empty, since the output validator does not need one.
    Empty,
    /// The model solution, or else the first accepted submission that can be built.
    Accepted,
    Program(ProgramPath),
}

impl TestRecipe {
    /// The files that a test may have. Those after `yaml` are only shown to contestants.
    pub const EXTENSIONS: [&str; 9] =
        ["in", "ans", "out", "yaml", "interaction", "in.statement", "ans.statement", "in.download", "ans.download"];

    /// The path of the test's file that the Kattis format gives this `extension`.
    pub fn file(&self, extension: &str) -> String {
        match extension {
            "in" => self.input.clone(),
            "ans" => self.answer.clone(),
            _ => format!("{}.{extension}", self.input.strip_suffix(".in").unwrap_or(&self.input)),
        }
    }
}
