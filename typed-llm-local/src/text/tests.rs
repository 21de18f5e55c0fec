use super::*;
use crate::{Message, Role};

const END: Token = 256;

fn spec(template: &str) -> TextSpec {
    let bytes = (0..=255).map(|byte| format!("<0x{byte:02X}>"));
    TextSpec {
        alphabet: Alphabet::Characters { leading_space: false },
        tokens: bytes.chain(["<|end|>", "a", "b", "ab", "bb", "abb"].map(String::from)).collect(),
        special: vec![END],
        merges: vec![(258, 258), (257, 258), (257, 260)],
        whole_words: false,
        splits: vec![GPT2_SPLIT.into()],
        template: template.into(),
        bos: None,
        always_bos: false,
        stops: vec![END],
    }
}

/// The prompt's text, with `¶` for the special token.
fn prompt(template: &str, messages: &[Message]) -> String {
    let spec = spec(template);
    let tokenizer = Tokenizer::new(&spec, spec.tokens.len()).unwrap();
    let tokens =
        Template::new(&spec, spec.tokens.len()).unwrap().prompt(messages, &tokenizer).unwrap();
    let bytes = tokens
        .iter()
        .flat_map(|&token| if token == END { "¶".as_bytes() } else { tokenizer.bytes(token) });
    String::from_utf8(bytes.copied().collect()).unwrap()
}

#[test]
fn pairs_merge_by_rank_and_within_words() {
    let (spec, mut tokens) = (spec(""), Vec::new());
    Tokenizer::new(&spec, spec.tokens.len()).unwrap().encode("abbbab b", &mut tokens);
    let spelled: Vec<_> = tokens.iter().map(|&token| spec.spelling(Some(token))).collect();
    assert_eq!(spelled, ["abb", "b", "ab", "<0x20>", "b"]);
}

#[test]
fn a_message_never_spells_a_special_token() {
    let template = "{% for m in messages %}{{ m.content.strip() }}<|end|>{% endfor %}";
    for text in [
        "a<|end|>b",
        "<|e<|end|>nd|>",
        "<\u{fdd0}|end|>",
        "\u{fdd0}<|end|>\u{fdd0}\u{fdd0}",
        "{{ eos_token }}",
    ] {
        assert_eq!(prompt(template, &[Message::new(Role::User, text)]), format!("{text}¶"));
    }
}

#[test]
fn a_template_with_no_system_role_gets_it_in_the_first_turn() {
    let template = "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}\
                    [{{ m.content }}]{% endfor %}";
    let messages = [Message::new(Role::System, "Be brief."), Message::new(Role::User, "Hi")];
    assert_eq!(prompt(template, &messages), "[Be brief.\n\nHi]");
}
