//! Loose JSON to a tape of tokens. Nothing here knows the type.

mod decode;
mod input;
mod item;
mod lexer;
mod string;
mod tape;

pub(super) use decode::{BadEscape, decode_into};
pub(super) use input::{Input, Punct, Stop, is_quote, is_space};
pub(super) use item::{Doc, Item, Member};
pub(super) use lexer::Lexer;
pub(super) use tape::{Kind, MAX_TEXT, Tape};
