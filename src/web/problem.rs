//! What went wrong, in words for a person.

use super::html::{Html, Markup};
use super::language::Language;
use super::words::Word;
use crate::entry::limits::{
    CONTENT_BYTES, ID_CHARS, NOTES_BYTES, SKILL_BYTES, SKILL_FILES, WAITING_BYTES,
    WAITING_PROPOSALS,
};
use crate::entry::{Denial, Error, ErrorClass, Project, Revision, Stale, listed};

pub enum Problem {
    Library(Error),
    /// What was typed into the field with this label will not do.
    Field(Word, Error),
    /// Someone else changed the same thing, and saved this revision.
    Collision(Revision),
    /// The name of a new project is close to that of a known one.
    SimilarProject {
        new: Project,
        known: Project,
    },
    /// Not all of several proposals could be decided. `cause` stopped the first that was not.
    PartlyDecided {
        decided: usize,
        asked: usize,
        cause: Error,
    },
    NoSuchPage,
    NotMainToken,
    Other(Word),
    /// The same with a value for each `{}`.
    Filled(Word, Vec<String>),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl Problem {
    pub fn status(&self) -> u16 {
        match self {
            Self::Library(Error::Denied(_)) | Self::NotMainToken => 403,
            Self::Library(
                Error::Conflict(_)
                | Error::Overlap { .. }
                | Error::NotAsShown
                | Error::AlreadyDecided { .. },
            ) => 409,
            Self::Library(error) => match error.class() {
                ErrorClass::Refused => 400,
                ErrorClass::NotFound => 404,
                ErrorClass::Storage => 503,
            },
            Self::Collision(_) => 409,
            Self::PartlyDecided { cause, .. } => Self::from(cause.clone()).status(),
            Self::NoSuchPage => 404,
            Self::Field(..) | Self::SimilarProject { .. } | Self::Other(_) | Self::Filled(..) => {
                400
            }
        }
    }

    pub fn alert(&self, language: Language) -> Html {
        let text = match self {
            Self::Library(error) => explain(language, error),
            Self::Field(label, error) => html!(
                "<strong>{}</strong><br>{}",
                language.say(*label),
                explain(language, error)
            ),
            Self::Collision(_) => language.fill(Word::ChangedMeanwhile, &[]),
            Self::SimilarProject { new, known } => {
                language.fill(Word::SimilarProject, &[known, new])
            }
            Self::PartlyDecided {
                decided,
                asked,
                cause,
            } => html!(
                "<strong>{}</strong><br>{}",
                language.fill(Word::PartlyDecided, &[decided, asked]),
                explain(language, cause)
            ),
            Self::NoSuchPage => language.fill(Word::NoSuchPage, &[]),
            Self::NotMainToken => language.fill(Word::OnlyMainToken, &[]),
            Self::Other(word) => language.fill(*word, &[]),
            Self::Filled(word, values) => {
                let values: Vec<&dyn Markup> = values.iter().map(|value| value as _).collect();
                language.fill(*word, &values)
            }
        };
        html!(r#"<p class="problem" role="alert">{}</p>"#, text)
    }
}

fn explain(language: Language, error: &Error) -> Html {
    let say = |word| language.fill(word, &[]);
    let number = |number| language.number(number);
    let with_cause = |word, cause| html!("{}{}", say(word), technical_cause(language, cause));
    match error {
        Error::BadId(text) => language.fill(Word::BadId, &[&excerpt(text), &ID_CHARS]),
        Error::BadPath { text, .. } => language.fill(Word::BadPath, &[&excerpt(text)]),
        Error::BadJson { cause } => bad_json(language, cause),
        Error::Blank => say(Word::Blank),
        Error::TooLong { chars, limit } => {
            language.fill(Word::TooLong, &[&number(*chars), &number(*limit)])
        }
        Error::TooLarge { bytes } => {
            language.fill(Word::TooLarge, &[&number(*bytes), &number(CONTENT_BYTES)])
        }
        Error::FolderFull { .. } => {
            let size = language.size(SKILL_BYTES);
            language.fill(Word::FolderFull, &[&SKILL_FILES, &size])
        }
        Error::NotText(_) => say(Word::NotText),
        Error::IdTaken { id, archived: true } => language.fill(Word::IdArchived, &[id]),
        Error::IdTaken { id, .. } => language.fill(Word::IdTaken, &[id]),
        Error::IdUnavailable(id) => language.fill(Word::IdUnavailable, &[id]),
        Error::Conflict(conflict) if conflict.cause == Stale::Exists => say(Word::FileExists),
        Error::Conflict(_) | Error::Overlap { .. } => say(Word::ChangedMeanwhile),
        Error::Denied(Denial::WritesOff) => say(Word::WritesOff),
        Error::Denied(Denial::ReadOnly | Denial::ReadScope) => say(Word::ReadOnly),
        Error::Denied(Denial::OnlyProposes) => say(Word::OnlyProposes),
        Error::Denied(Denial::OutsideProjects(projects)) => {
            language.fill(Word::OutsideProjects, &[&listed(projects)])
        }
        Error::Denied(Denial::SkillRuns) => say(Word::SkillRuns),
        Error::HasMarkers => say(Word::MarkersLeft),
        Error::HoldsToken => say(Word::HoldsToken),
        Error::TooManyProposals => {
            let size = language.size(WAITING_BYTES);
            language.fill(Word::TooManyProposals, &[&WAITING_PROPOSALS, &size])
        }
        Error::AlreadyDecided {
            accepted: true,
            reviewer,
        } => language.fill(Word::AlreadyAccepted, &[reviewer]),
        Error::AlreadyDecided { reviewer, .. } => language.fill(Word::AlreadyRejected, &[reviewer]),
        Error::NotAsShown => say(Word::NotAsShown),
        Error::Refused(cause) => with_cause(Word::OtherRefusal, cause),
        Error::UnknownEntry { id, closest } => {
            let unknown = language.fill(Word::UnknownEntry, &[id]);
            let guess = language.fill(Word::DidYouMean, &[&listed(closest)]);
            html!("{} {}", unknown, guess.only_if(!closest.is_empty()))
        }
        Error::UnknownFile { target, .. } => language.fill(Word::UnknownFile, &[target]),
        Error::UnknownRevision { .. } => say(Word::UnknownRevision),
        Error::UnknownProposal => say(Word::UnknownProposal),
        Error::NotFound(_) => say(Word::NoSuchPage),
        Error::Busy { .. } | Error::Abandoned => say(Word::Busy),
        Error::Erasing { .. } => say(Word::Erasing),
        Error::StoreFull { limit } => language.fill(Word::StoreFull, &[&(limit >> 20)]),
        Error::NotesFull => language.fill(Word::NotesFull, &[&(NOTES_BYTES >> 20)]),
        Error::DiskFull { .. } => say(Word::DiskFull),
        Error::InDoubt { cause } => with_cause(Word::InDoubt, cause),
        Error::Overtaken => say(Word::Overtaken),
        Error::Unreadable { cause, .. } => with_cause(Word::Unreadable, cause),
        Error::Storage(cause) => with_cause(Word::StorageFault, cause),
    }
}

/// The parser's message is English, so other readers get only the place that it names.
fn bad_json(language: Language, cause: &str) -> Html {
    let place = cause.rsplit_once(" at line ");
    let place = place.and_then(|(_, place)| place.split_once(" column "));
    let place = place.map(|(line, column)| language.fill(Word::AtLineAndColumn, &[&line, &column]));
    html!(
        "{} {}{}",
        language.say(Word::BadJson),
        place.unwrap_or_default(),
        technical_cause(language, cause).only_if(language == Language::English)
    )
}

/// What a person can pass on to the operator. It exists in English only.
pub fn technical_cause(language: Language, cause: &str) -> Html {
    html!(
        r#"<br><span class="quiet">{} <span lang="en">{}</span></span>"#,
        language.say(Word::ForOperator),
        cause
    )
}

fn excerpt(text: &str) -> Html {
    let end = text.floor_char_boundary(100);
    let more = if end < text.len() { "…" } else { "" };
    html!("{}{}", &text[..end], more)
}
