//! Where a reply stands in its grammar.

use std::rc::Rc;

use derivre::StateID;

use super::source::Quotation;
use super::{Array, Bounds, Grammar, Node, NodeId, Object, Pattern};

/// Unions that overlap could otherwise double the readings at each level of nesting.
const MAX_READINGS: usize = 20_000;

/// What is to be read next.
#[derive(Clone)]
enum Step<'g> {
    // These four read bytes.
    Text(&'g [u8]),
    String(&'g Pattern, StateID),
    Quotation(Quotation),
    Number(&'g Bounds, String),
    // These only stand for other steps.
    Value(NodeId),
    Items(&'g Array, usize),
    Members { object: &'g Object, written: Vec<bool>, first: bool },
}

struct Later<'g> {
    step: Step<'g>,
    then: Stack<'g>,
}

type Stack<'g> = Option<Rc<Later<'g>>>;

fn push<'g>(step: Step<'g>, then: &Stack<'g>) -> Stack<'g> {
    Some(Rc::new(Later { step, then: then.clone() }))
}

/// Every reading of the bytes so far that the grammar allows.
#[derive(Clone)]
pub struct State<'g> {
    grammar: &'g Grammar,
    readings: Vec<(Step<'g>, Stack<'g>)>,
    whole: bool,
}

impl<'g> State<'g> {
    pub fn new(grammar: &'g Grammar) -> Self {
        let mut state = Self { grammar, readings: Vec::new(), whole: false };
        state.enter(Step::Value(grammar.root), &None);
        state
    }

    /// Whether the bytes so far are a whole value.
    pub fn is_whole(&self) -> bool {
        self.whole
    }

    /// Whether no byte can follow.
    pub fn is_over(&self) -> bool {
        self.readings.is_empty()
    }

    pub fn is_quoting(&self) -> bool {
        self.readings.iter().any(|(step, _)| matches!(step, Step::Quotation(_)))
    }

    /// Whether punctuation, a key or a constant comes next, rather than text of the model's own.
    pub fn is_between_values(&self) -> bool {
        self.readings.iter().all(|(step, _)| matches!(step, Step::Text(_)))
    }

    pub fn advance(&self, bytes: &[u8]) -> Option<Self> {
        let (&first, rest) = bytes.split_first()?;
        rest.iter().try_fold(self.step(first)?, |state, &byte| state.step(byte))
    }

    /// The bytes that must come next, and the state after them.
    pub fn forced(&self) -> (Vec<u8>, Self) {
        // Some schemas force text for ever.
        const MAX_BYTES: usize = 512;
        let (mut bytes, mut state) = (Vec::new(), self.clone());
        while !state.whole && bytes.len() < MAX_BYTES {
            let mut options =
                state.candidates().into_iter().filter_map(|byte| Some((byte, state.step(byte)?)));
            let (Some((byte, next)), None) = (options.next(), options.next()) else { break };
            bytes.push(byte);
            state = next;
        }
        (bytes, state)
    }

    /// Every byte that can come next, and perhaps others.
    pub fn candidates(&self) -> Vec<u8> {
        let first = |(step, _): &(Step, _)| {
            if let Step::Text(text) = step { text.first().copied() } else { None }
        };
        let mut bytes = self
            .readings
            .iter()
            .map(first)
            .collect::<Option<Vec<_>>>()
            .unwrap_or_else(|| (0..=255).collect());
        bytes.sort_unstable();
        bytes.dedup();
        bytes
    }

    fn step(&self, byte: u8) -> Option<Self> {
        let source = &self.grammar.source;
        let mut next = Self { grammar: self.grammar, readings: Vec::new(), whole: false };
        for (step, then) in &self.readings {
            match step {
                Step::Text([last]) if *last == byte => next.resume(then),
                Step::Text([first, rest @ ..]) if *first == byte => {
                    next.enter(Step::Text(rest), then)
                }
                Step::String(pattern, state) => match pattern.advance(*state, byte) {
                    Some(state) if pattern.is_closed(state) => next.resume(then),
                    Some(state) => next.enter(Step::String(pattern, state), then),
                    None => {}
                },
                Step::Quotation(quotation) => match source.advance(*quotation, byte) {
                    Some(quotation) => next.enter(Step::Quotation(quotation), then),
                    None if byte == b'"' && source.can_end(*quotation) => next.resume(then),
                    None => {}
                },
                Step::Number(bounds, text) => {
                    let Some(text) = bounds.advance(text, byte, source) else { continue };
                    if bounds.is_complete(&text, source) {
                        next.resume(then);
                    }
                    next.enter(Step::Number(bounds, text), then);
                }
                _ => {}
            }
        }
        (next.whole || !next.is_over()).then_some(next)
    }

    fn resume(&mut self, stack: &Stack<'g>) {
        match stack {
            Some(later) => self.enter(later.step.clone(), &later.then),
            None => self.whole = true,
        }
    }

    fn enter(&mut self, step: Step<'g>, then: &Stack<'g>) {
        match step {
            _ if self.readings.len() >= MAX_READINGS => {}
            Step::Value(id) => self.enter_value(id, then, &mut Vec::new()),
            Step::Items(array, count) => self.enter_items(array, count, then),
            Step::Members { object, written, first } => {
                self.enter_members(object, &written, first, then)
            }
            reading => self.readings.push((reading, then.clone())),
        }
    }

    fn enter_value(&mut self, id: NodeId, then: &Stack<'g>, choices: &mut Vec<NodeId>) {
        let (opening, inside): (&[u8], _) = match &self.grammar.nodes[id] {
            // A union may name itself.
            Node::Choice(_) if choices.contains(&id) => return,
            Node::Choice(options) => {
                choices.push(id);
                return options.iter().for_each(|&option| self.enter_value(option, then, choices));
            }
            Node::Literal(text) => return self.enter(Step::Text(text), then),
            Node::String(pattern) => {
                return self.enter(Step::String(pattern, pattern.start()), then);
            }
            Node::Number(bounds) => return self.enter(Step::Number(bounds, String::new()), then),
            Node::Quotation => match self.grammar.source.quotation() {
                Some(quotation) => (b"\"", Step::Quotation(quotation)),
                None => return,
            },
            Node::Array(array) => (b"[", Step::Items(array, 0)),
            Node::Object(object) => (
                b"{",
                Step::Members {
                    object,
                    written: vec![false; object.properties.len()],
                    first: true,
                },
            ),
        };
        self.enter(Step::Text(opening), &push(inside, then));
    }

    fn enter_after_comma(&mut self, first: bool, step: Step<'g>, then: &Stack<'g>) {
        if first {
            self.enter(step, then)
        } else {
            self.enter(Step::Text(b", "), &push(step, then))
        }
    }

    fn enter_items(&mut self, array: &'g Array, count: usize, then: &Stack<'g>) {
        if count >= array.min {
            self.enter(Step::Text(b"]"), then);
        }
        if let Some(item) =
            array.first.get(count).copied().or(array.rest).filter(|_| count < array.max)
        {
            self.enter_after_comma(
                count == 0,
                Step::Value(item),
                &push(Step::Items(array, count + 1), then),
            );
        }
    }

    /// Required keys come in the schema's order. An optional key may come at any time after the
    /// required keys above it, so the model can follow the input and need not plan ahead.
    fn enter_members(
        &mut self,
        object: &'g Object,
        written: &[bool],
        first: bool,
        then: &Stack<'g>,
    ) {
        let rest = |written| push(Step::Members { object, written, first: false }, then);
        for (index, property) in
            object.properties.iter().enumerate().filter(|&(index, _)| !written[index])
        {
            let mut written = written.to_vec();
            written[index] = true;
            self.enter_after_comma(
                first,
                Step::Text(&property.key),
                &push(Step::Value(property.value), &rest(written)),
            );
            if property.required {
                return;
            }
        }
        if let Some((key, value)) = object.others {
            let value = push(Step::Value(value), &rest(written.to_vec()));
            self.enter_after_comma(first, Step::Value(key), &push(Step::Text(b": "), &value));
        }
        self.enter(Step::Text(b"}"), then);
    }
}
