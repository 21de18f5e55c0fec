//! The strict reader: one pass over clean JSON, which gives up at anything unexpected.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::de::DeserializeOwned;

use super::LlmOutput;
use crate::rules::{Context, Invalid, Rules};

/// No reply gets this deep: the parser's own limit stops it first.
const CHECKED_DEPTH: usize = 4096;

type Verdicts = BTreeMap<(usize, TypeId), Option<usize>>;

/// A position in JSON text. Every method that returns `None` leaves it anywhere.
pub struct Reader<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    max_depth: usize,
    /// How many more containers may open.
    pub(super) depth_left: usize,
    /// How many more newtypes and untagged enums may open: they recurse without consuming text.
    pub(super) hops_left: usize,
    /// A tag has been read, so the next object is the rest of the current one.
    pub(super) inside: bool,
    /// Tags that were found by looking ahead, for their objects to step over.
    pub(super) hidden: Vec<Range<usize>>,
    /// The untagged variant that matched at an offset, so that nesting stays polynomial.
    pub(super) verdicts: Option<Verdicts>,
    pub(super) guessing: bool,
    /// Whether what is read will be dropped, and the value built from the text.
    pub(super) only_checks: bool,
    /// Whether the lenient reader wrote the text.
    pub(super) is_canonical: bool,
    pub(super) context: &'a Context,
    pub(super) complaint: Option<Invalid>,
    /// Where in the source the last `verbatim` value ended.
    pub(super) source_at: usize,
    pub(crate) null_means_default: bool,
    pub(crate) saw_verbatim: bool,
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("at", &self.at).finish_non_exhaustive()
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(text: &'a str, at: usize, max_depth: usize, context: &'a Context) -> Self {
        Self {
            text,
            at,
            max_depth,
            depth_left: max_depth,
            hops_left: (2 * max_depth + 16).min(1024),
            inside: false,
            hidden: Vec::new(),
            verdicts: None,
            is_canonical: false,
            guessing: false,
            only_checks: false,
            context,
            complaint: None,
            source_at: 0,
            null_means_default: false,
            saw_verbatim: false,
        }
    }

    /// A reader of other text under the same limits.
    pub(super) fn over<'b>(&self, text: &'b str) -> Reader<'b>
    where
        'a: 'b,
    {
        Reader {
            hops_left: self.hops_left,
            is_canonical: self.is_canonical,
            only_checks: self.only_checks,
            source_at: self.source_at,
            null_means_default: self.null_means_default,
            ..Reader::new(text, 0, self.depth_left, self.context)
        }
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.at
    }

    /// How many containers are open.
    #[inline]
    pub(super) fn depth(&self) -> usize {
        self.max_depth.wrapping_sub(self.depth_left)
    }

    /// Reads the field of a newtype, or the type that `from` converts.
    #[inline]
    pub fn newtype<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.hops_left = self.hops_left.checked_sub(1)?;
        let value = read(self)?;
        self.hops_left += 1;
        Some(value)
    }

    /// Steps over a `null` that asks for the default of a field of type `T`.
    #[inline]
    pub fn null_for_default<T: LlmOutput>(&mut self) -> bool {
        self.null_means_default && T::absent().is_none() && self.null().is_some()
    }

    /// Passes on the verdict of a validator or a conversion.
    #[inline]
    pub fn accept<T, E: Into<Invalid>>(&mut self, verdict: Result<T, E>) -> Option<T> {
        verdict.map_err(|error| self.complaint = Some(error.into())).ok()
    }

    /// The caller's context value, for a validator that takes one.
    pub fn context<C: Any>(&mut self) -> Option<&'a C> {
        let missing = || {
            format!(
                "its validator needs a context of type `{}`: call `.context(...)`",
                type_name::<C>()
            )
        };
        self.accept(self.context.get().ok_or_else(missing))
    }

    /// Reads JSON that is valid for `As`, and deserialises it as `T`.
    pub fn via_serde<As: LlmOutput, T: DeserializeOwned>(&mut self, rules: &Rules) -> Option<T> {
        if self.inside || !self.hidden.is_empty() {
            // The text holds a tag that is not part of this value.
            if let Some(json) = self.object_without_tags() {
                return self.read_other(&json, |reader| reader.via_serde::<As, T>(rules));
            }
        }
        let start = self.at;
        let before = std::mem::replace(&mut self.only_checks, true);
        let checked = As::read(self, rules);
        self.only_checks = before;
        checked?;
        self.deserialize(self.text.get(start..self.at)?)
    }

    fn deserialize<T: DeserializeOwned>(&mut self, json: &str) -> Option<T> {
        // serde_json's line and column would count from the value, not from the reply.
        let without_place = |error: serde_json::Error| {
            let message = error.to_string();
            message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
        };
        self.accept(serde_json::from_str(json).map_err(without_place))
    }

    /// Reads all of `json` as if it stood here.
    pub(super) fn read_other<T>(
        &mut self,
        json: &str,
        read: impl FnOnce(&mut Reader<'_>) -> Option<T>,
    ) -> Option<T> {
        let mut reader = self.over(json);
        let value = read(&mut reader).filter(|_| reader.peek().is_none());
        self.complaint = reader.complaint;
        self.saw_verbatim |= reader.saw_verbatim;
        self.source_at = reader.source_at;
        value
    }

    /// Whether `text` meets the rules for a string.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn admits(&mut self, text: &str, rules: &Rules) -> bool {
        rules.admit_text(text) && (!rules.verbatim || self.is_verbatim(text))
    }

    fn is_verbatim(&mut self, text: &str) -> bool {
        self.saw_verbatim = true;
        let Some(source) = &self.context.source else { return true };
        source.find_exact(text, self.source_at).map(|span| self.source_at = span.end).is_some()
    }

    /// Reads JSON that the lenient reader has written.
    pub(crate) fn canonical<T>(
        json: &str,
        context: &Context,
        read: impl FnOnce(&mut Reader<'_>) -> Option<T>,
    ) -> Result<T, Invalid> {
        let mut reader = Reader::new(json, 0, CHECKED_DEPTH, context);
        (reader.null_means_default, reader.is_canonical) = (true, true);
        let value = read(&mut reader);
        value.ok_or_else(|| {
            reader.complaint.unwrap_or_else(|| Invalid::new("does not fit the type"))
        })
    }
}

/// The [`Check`](crate::shape::Check) of a type.
pub fn check<T: LlmOutput>(json: &str, context: &Context) -> Result<(), Invalid> {
    check_with(json, context, |reader| T::read(reader, &Rules::NONE))
}

/// The body of a field's [`Check`](crate::shape::Check); `read` reads and validates the field.
pub fn check_with<T>(
    json: &str,
    context: &Context,
    read: impl FnOnce(&mut Reader<'_>) -> Option<T>,
) -> Result<(), Invalid> {
    Reader::canonical(json, context, read).map(drop)
}
