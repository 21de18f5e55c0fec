//! Asks again after an invalid or doubtful answer.

use super::verdict::Flaw;
use super::{Amendment, Run};
use crate::extract::answer::Answer;
use crate::extract::error::Failure;
use crate::extract::feed::Restart;
use crate::extract::patch::{Draft, Patch};
use crate::extract::{
    AttemptOutcome, ExtractErrorKind, InvalidReply, OnInvalid, Strategy, phrases, prompt,
};
use crate::model::Reply;
use crate::parse::IssueKind;

impl<'r> Run<'r> {
    /// Prepares the next request, or fails if the policy or the limit says so.
    pub(super) fn repair(&mut self, flaw: Flaw<'r>) -> Result<(), Failure> {
        let Flaw { invalid, draft, ignored } = flaw;
        let settings = self.settings;
        let route = self.form.route;
        self.conclude(AttemptOutcome::Invalid(invalid.clone()));
        if ignored && !settings.schema.is_text() {
            self.router.ignored();
        }
        let own_words = match &settings.on_invalid {
            _ if self.repairs >= settings.max_repairs => {
                let limit = settings.max_repairs;
                return Err(self.give_up(&invalid, ignored, &format!("`max_repairs` is {limit}")));
            }
            OnInvalid::SendIssues => Some(None),
            OnInvalid::Message(text) => Some(Some(text.clone())),
            OnInvalid::Call(decide) => decide(&invalid).map(Some),
            OnInvalid::Fail => None,
        };
        let Some(own_words) = own_words else {
            return Err(self.give_up(&invalid, ignored, "`on_invalid` stopped the repair"));
        };
        self.repairs += 1;
        if self.repairs == settings.max_repairs {
            self.router.last_resort(route.strategy);
        }
        self.reroute()?;
        match own_words {
            Some(text) => self.send_back(&text),
            None if self.form.route == route => {
                let feedback = self.amend(&invalid, draft);
                self.send_back(&feedback);
            }
            // The fault lay with the mechanism, and a model copies the prose that it sees.
            None => self.forget_repairs(),
        }
        self.restart_stream(|| Restart::Invalid(invalid));
        Ok(())
    }

    /// Takes the history back to the input, or to the last tool results.
    fn forget_repairs(&mut self) {
        self.close_turn(Err(phrases::PREMATURE));
        self.request.messages.truncate(self.preamble_len + self.settled);
        self.flattened = self.flattened.min(self.settled);
    }

    /// Prose that ran on to the token limit, where another mechanism may yet give a value.
    pub(super) fn rambled(&self, reply: &Reply) -> Option<Flaw<'r>> {
        let is_prose =
            reply.text().trim_start().starts_with(|c| !matches!(c, '{' | '[' | '"' | '<'))
                && reply.message().tool_calls().next().is_none();
        let may_go_on = self.may_repair() && self.repairs < self.settings.max_repairs;
        (is_prose && may_go_on && !self.settings.schema.is_text() && self.router.can_move_on())
            .then(|| Flaw { ignored: true, ..Flaw::new(InvalidReply::CutOffProse) })
    }

    fn may_repair(&self) -> bool {
        self.settings.max_repairs > 0 && !matches!(self.settings.on_invalid, OnInvalid::Fail)
    }

    /// Words the repair, and changes the request to allow what those words offer.
    fn amend(&mut self, invalid: &InvalidReply, draft: Option<Draft<'r>>) -> String {
        if let (InvalidReply::Parse(error), Some(draft), false) = (invalid, draft, self.has_patched)
            && let Some(patch) = Patch::request(draft, error, &self.form, &mut self.request)
        {
            let feedback = patch.prompt(invalid, &self.form);
            (self.amendment, self.has_patched) = (Some(Amendment::Patch(patch)), true);
            return feedback;
        }
        let may_decline = invalid.issues().iter().any(|issue| {
            matches!(issue.kind(), IssueKind::Missing | IssueKind::NotInInput | IssueKind::NoAnswer)
        });
        if may_decline {
            self.form.allow_declining(&mut self.request);
            self.amendment = Some(Amendment::Decline);
        }
        prompt::repair(invalid, &self.form, may_decline)
    }

    /// Asks once about an unknown key that may be lost data. That question uses up no repair, so
    /// it is asked even on the last one, but not where repairs are turned off.
    pub(super) fn question(&mut self, answer: &Answer) -> bool {
        if !self.may_repair() || self.has_doubted || answer.doubts().next().is_none() {
            return false;
        }
        self.has_doubted = true;
        self.conclude(AttemptOutcome::Doubted);
        self.send_back(&phrases::doubt(answer));
        self.restart_stream(|| Restart::Superseded);
        true
    }

    fn give_up(&mut self, invalid: &InvalidReply, ignored: bool, why: &str) -> Failure {
        self.close_turn(Err(&invalid.feedback()));
        let (name, strategy) = (self.settings.schema.name(), self.settings.strategy);
        let replies = match self.repairs + 1 {
            1 => "1 reply".to_owned(),
            count => format!("{count} replies"),
        };
        let mut message = format!("no valid `{name}` after {replies} ({why}): {invalid}");
        if ignored && !matches!(strategy, Strategy::Auto | Strategy::Prompted) {
            let other = self.router.best(Some(strategy));
            message += &format!(
                "\nThe model seems to ignore `Strategy::{strategy:?}`: try `Strategy::{other:?}` or `Strategy::Auto`"
            );
        }
        Failure::new(ExtractErrorKind::Invalid, message)
    }
}
