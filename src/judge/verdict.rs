//! The one type for what any command says of a test, a submission or a whole run.

use serde::{Serialize, Serializer};

/// A verdict on a program, an input or a whole run. It displays as in reports: `AC`, `WA`, `TLE` and so on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "most are the usual verdicts, whose names say what they are")]
pub enum Verdict {
    // Verdicts on a program.
    Accepted,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    RuntimeError,
    OutputLimit,
    CompileError,
    /// The program exited with 0 within the limits, and there was no answer to compare its output with.
    Ran,
    /// The test could not be judged, through no fault of the program.
    JuryFault,
    /// A live judge did not accept the submission, and gave no reason.
    Rejected,
    /// A live judge gave the submission no verdict.
    Unanswered,
    #[default]
    Skipped,

    // Verdicts on an input.
    Valid,
    Invalid,
    Unreadable,

    // Verdicts on a run that expects a certain verdict for each of several programs.
    AsExpected,
    Mismatch,
    Lost,
    /// Every verdict was right, but the judge has another fault, such as a queue that only grows.
    Faulty,
    Interrupted,

    /// Nothing that the run checked is wrong, but something was not checked.
    Incomplete,
}

/// The verdicts that can be expected of a judge, each with the names that judges have for it.
const JUDGES_NAMES: [(Verdict, &str); 7] = [
    (Verdict::Accepted, "AC OK APE YES ACCEPTED CORRECT"),
    (Verdict::WrongAnswer, "WA PE EO IO NO PAC WRONGANSWER PRESENTATIONERROR NOOUTPUT PARTIALLYACCEPTED"),
    (
        Verdict::TimeLimit,
        "TLE TL WTL ILE TCO TWA TPE TEO TIO TNO TIMELIMIT TIMELIMITEXCEEDED IDLENESSLIMITEXCEEDED \
         CPUTIMELIMITEXCEEDED REALTIMELIMITEXCEEDED",
    ),
    (Verdict::MemoryLimit, "MLE ML MEMORYLIMIT MEMORYLIMITEXCEEDED"),
    (Verdict::RuntimeError, "RE RTE IR NZEC SV IF RCO RWA RPE REO RIO RNO RUNERROR RUNTIMEERROR INVALIDRETURN"),
    (Verdict::OutputLimit, "OLE OL OUTPUTLIMIT OUTPUTLIMITEXCEEDED"),
    (Verdict::CompileError, "CE CTL COMPILEERROR COMPILERERROR COMPILATIONERROR"),
];

impl Verdict {
    /// The four verdicts that the package format knows.
    pub(crate) const OF_PACKAGES: [Self; 4] = [Self::Accepted, Self::WrongAnswer, Self::TimeLimit, Self::RuntimeError];

    /// The name that reports use.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Accepted => "AC",
            Self::WrongAnswer => "WA",
            Self::TimeLimit => "TLE",
            Self::MemoryLimit => "MLE",
            Self::RuntimeError => "RE",
            Self::OutputLimit => "OLE",
            Self::CompileError => "CE",
            Self::Ran => "OK",
            Self::JuryFault => "FAIL",
            Self::Rejected => "REJECTED",
            Self::Unanswered => "LOST",
            Self::Skipped => "skipped",
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Unreadable => "error",
            Self::AsExpected => "ok",
            Self::Mismatch => "mismatch",
            Self::Lost => "lost",
            Self::Faulty => "faulty",
            Self::Interrupted => "interrupted",
            Self::Incomplete => "incomplete",
        }
    }

    /// The verdict that a judge's own name stands for, in any letter case.
    pub(crate) fn named_by_judge(name: &str) -> Option<Self> {
        let bare = name.replace([' ', '-', '_'], "");
        let is_among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(&bare));
        JUDGES_NAMES.into_iter().find_map(|(verdict, names)| is_among(names).then_some(verdict))
    }

    pub(crate) fn of_judges() -> [Self; 7] {
        JUDGES_NAMES.map(|(verdict, _)| verdict)
    }

    /// The verdict in the package format's terms, where too much memory or output is a run-time error.
    pub(crate) fn in_package(self) -> Self {
        if Self::OF_PACKAGES.contains(&self) { self } else { Self::RuntimeError }
    }

    /// As the package format spells it.
    pub(crate) fn package_name(self) -> &'static str {
        if self == Self::RuntimeError { "RTE" } else { self.name() }
    }

    /// Whether the verdict says that a program exceeded a limit.
    pub(crate) fn is_over_limit(self) -> bool {
        matches!(self, Self::TimeLimit | Self::MemoryLimit | Self::OutputLimit)
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
