//! Answers with no brackets: a word, a number, a string or a bulleted list.

use std::ops::Range;

use super::prose::is_fence;
use crate::output::is_json_number;
use crate::parse::RepairKind;
use crate::parse::bind::Binder;
use crate::parse::names::{Names, fold};
use crate::parse::plan::{Form, Plan, Tagging};
use crate::parse::syntax::{Input, Kind, Lexer, Tape, is_quote, is_space};
use crate::rules::Numeral;

/// What a model puts around a word to dress it.
const DRESSING: [(&str, &str); 8] = [
    ("*", "*"),
    ("_", "_"),
    ("`", "`"),
    ("\"", "\""),
    ("'", "'"),
    ("“", "”"),
    ("‘", "’"),
    ("<answer>", "</answer>"),
];
const REFUSALS: [&str; 8] =
    ["sorry", "cannot", "can't", "can’t", "unable", "could not", "无法", "抱歉"];

/// The tape of `span`, if that is one quoted string.
pub(super) fn lone_string(text: &str, span: Range<usize>) -> Option<Tape> {
    let inner = span_in(text, text[span].trim_matches(is_space));
    if !text[inner.clone()].starts_with(is_quote) {
        return None;
    }
    let mut lexer = Lexer::new(0, true);
    lexer.restart(inner.start);
    lexer.run(Input { text: &text[..inner.end], complete: true }).ok()?;
    (lexer.at == inner.end).then_some(lexer.tape)
}

/// The tape of the plain answer in the text from `from` on, if the type has such a form.
pub(super) fn answer(text: &str, from: usize, plan: &Plan, binder: &Binder<'_>) -> Option<Tape> {
    let visible = without_special_tokens(text[from..].trim_matches(is_space));
    let body = fenced(visible).unwrap_or(visible);
    if let Some(tape) = lone_string(text, span_in(text, body)) {
        return Some(tape);
    }
    let literal = match body {
        "null" => Some(Kind::Null),
        "true" => Some(Kind::True),
        "false" => Some(Kind::False),
        _ => is_json_number(body).then_some(Kind::Number),
    };
    if let Some(kind) = literal {
        return Some(single(kind, span_in(text, body), false));
    }
    let bare = || undressed(body, binder);
    let (kind, word) = match plan.core(plan.root) {
        Form::Union(union)
            if matches!(union.tagging, Tagging::External)
                && union.variants.iter().any(|v| v.body.is_none()) =>
        {
            (Kind::Line, variant(body, &union.names, binder)?)
        }
        _ if plan.is_optional(plan.root) && bare().any(|word| matches!(word, "null" | "None")) => {
            (Kind::Null, body)
        }
        Form::Bool => (Kind::Line, bare().find(|word| matches!(&*fold(word), "true" | "false"))?),
        Form::Integer { .. } | Form::Float { .. } | Form::Decimal { .. } => {
            (Kind::Line, bare().find(|word| Numeral::new(&word.replace(',', "")).is_some())?)
        }
        Form::List { item, .. } if !plan.takes_object(*item) && !plan.takes_array(*item) => {
            return bullets(text, visible);
        }
        _ => return None,
    };
    Some(single(kind, span_in(text, word), true))
}

fn single(kind: Kind, span: Range<usize>, is_repair: bool) -> Tape {
    let mut tape = Tape::new(is_repair);
    tape.push(kind, span.clone());
    tape.mark(RepairKind::PlainAnswer, span, 0);
    tape
}

fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Drops chat markers such as `<|end|>` from both ends.
fn without_special_tokens(mut text: &str) -> &str {
    while let Some((_, rest)) = text.strip_prefix("<|").and_then(|rest| rest.split_once("|>")) {
        text = rest.trim_start();
    }
    while let Some((rest, _)) = text.strip_suffix("|>").and_then(|rest| rest.rsplit_once("<|")) {
        text = rest.trim_end();
    }
    text
}

/// The content of the text's one fenced block.
fn fenced(text: &str) -> Option<&str> {
    let mut fences = text.lines().filter(|line| is_fence(line)).map(|line| span_in(text, line));
    let start = fences
        .next()
        .filter(|line| {
            text[line.clone()]
                .trim()
                .trim_start_matches(['`', '~'])
                .chars()
                .all(char::is_alphanumeric)
        })?
        .end;
    let end = fences.next().map_or(text.len(), |line| line.start);
    fences.next().is_none().then(|| text[start..end].trim_matches(is_space))
}

/// `line`, then the same with one more layer of emphasis, quotes, label or full stop taken off.
fn undressed<'a>(line: &'a str, binder: &Binder<'_>) -> impl Iterator<Item = &'a str> {
    let layers = std::iter::successors(Some(line.trim_matches(is_space)), |word| {
        let inner = unpaired(word).or_else(|| {
            word.strip_suffix(['.', '。', '!', '！']).filter(|rest| !rest.ends_with('.'))
        });
        let labelled = || {
            let (label, rest) = word.split_once([':', '：'])?;
            let rest = if label.starts_with("**") && !label.ends_with("**") {
                rest.strip_prefix("**")?
            } else {
                rest
            };
            binder.is_answer_key(label.trim_matches('*')).then_some(rest)
        };
        labelled().or(inner).map(str::trim)
    });
    layers.take(16)
}

fn unpaired(word: &str) -> Option<&str> {
    DRESSING.iter().find_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close))
}

/// The line that names a variant, if the rest of the text names no other.
fn variant<'a>(body: &'a str, names: &Names, binder: &Binder<'_>) -> Option<&'a str> {
    let named =
        |line| undressed(line, binder).find_map(|word| Some((word, names.find(word).index()?)));
    let (word, index) = body.lines().find_map(named)?;
    let line = span_in(body, word);
    let before = body[..line.start].rsplit_once('\n').map_or("", |(before, _)| before.trim_end());
    // A sentence that runs on into the line, as in "it is not", may turn its sense.
    if before.ends_with(|character: char| character.is_alphanumeric() || character == ',') {
        return None;
    }
    let rest = [&body[..line.start], &body[line.end..]];
    let words = rest.iter().flat_map(|text| {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').chain(text.lines())
    });
    let mut others =
        words.filter(|word| !word.is_empty()).filter_map(|word| names.find(word).index());
    others.all(|other| other == index).then_some(word)
}

/// A bullet's indent, its number if it has one, and its text.
fn bullet(line: &str) -> Option<(usize, Option<usize>, &str)> {
    let marked = line.trim_start();
    let digits = marked.bytes().take_while(u8::is_ascii_digit).count();
    let rest = match digits {
        0 => marked.strip_prefix(['-', '*', '+', '•', '·'])?,
        _ => marked[digits..].strip_prefix(['.', ')', '、'])?,
    };
    let is_spaced = rest.is_empty()
        || rest.starts_with(char::is_whitespace)
        || marked[digits..].starts_with(['、', '•']);
    is_spaced.then(|| (line.len() - marked.len(), marked[..digits].parse().ok(), rest.trim()))
}

/// One flat, unbroken list, with at most an introduction and a closing remark.
fn bullets(text: &str, visible: &str) -> Option<Tape> {
    // The first line's indent was trimmed with the text.
    let start = span_in(text, visible).start;
    let visible = &text[text[..start].trim_end_matches([' ', '\t']).len()..start + visible.len()];
    let mut tape = Tape::new(true);
    let (mut first, mut end, mut has_prose, mut is_over) = (None, 0, false, false);
    for line in visible.lines().filter(|line| !line.trim().is_empty() && !is_fence(line)) {
        let Some((indent, number, item)) = bullet(line) else {
            // A line right under an item may be the rest of that item.
            let runs_on = first.is_some()
                && !is_over
                && text[end..span_in(text, line).start].matches('\n').count() < 2;
            let lower = line.to_lowercase();
            if runs_on || (first.is_none() && REFUSALS.iter().any(|word| lower.contains(word))) {
                return None;
            }
            (has_prose, is_over) = (true, first.is_some());
            continue;
        };
        if first.is_none() {
            tape.push(Kind::Array, span_in(text, line));
        }
        let expected = *first.get_or_insert((indent, number));
        let is_sentence = item.ends_with(['.', '?', ':']) && item.split(' ').count() > 3;
        let in_step = (indent, number)
            == (expected.0, expected.1.map(|start| start.saturating_add(tape.len() - 1)));
        if is_over
            || !in_step
            || !item.contains(char::is_alphanumeric)
            || (has_prose && is_sentence)
        {
            return None;
        }
        let pairs = std::iter::successors(Some(item), |item| {
            unpaired(item).filter(|_| !item.starts_with('_'))
        });
        let item = pairs
            .take(4)
            .filter(|inner| inner.len() == item.len() || !inner.contains(['*', '`', '"']))
            .last()?;
        tape.push(Kind::Line, span_in(text, item));
        end = span_in(text, line).end;
    }
    first?;
    tape.close(0, end..end);
    tape.mark(RepairKind::PlainAnswer, tape.span(0), 0);
    Some(tape)
}
