//! The parser beside its peers. The arguments name the parts to run.

mod replies;
mod timing;

use std::cell::RefCell;
use std::hint::black_box;

use jiter::{JsonValue, PartialMode};
use replies::{
    Agenda, Changes, Digest, Invoice, Layout, PLAIN, Reply, SIZES, Survey, loosen, reply, respace,
};
use timing::{race, show, summary};
use typed_llm::{LlmOutput, Parser, StreamParser};

#[cfg(feature = "memory")]
#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

macro_rules! each_kind {
    ($part:ident) => {
        [
            $part::<Invoice>(),
            $part::<Changes>(),
            $part::<Digest>(),
            $part::<Survey>(),
            $part::<Agenda>(),
        ]
        .concat()
    };
}

fn main() {
    for part in std::env::args().skip(1) {
        println!("\n## {part}");
        match &*part {
            "clean" => {
                let ratios = each_kind!(clean);
                let [serde, sonic, share] = [0, 1, 2]
                    .map(|column| ratios.iter().map(|row| row[column]).collect::<Vec<_>>());
                println!(
                    "speed against serde_json (target 2x, none below 1x): {}",
                    summary(&serde)
                );
                println!("speed against sonic-rs: {}", summary(&sonic));
                println!("cloning and dropping the value, against our time: {}", summary(&share));
            }
            "spacing" => {
                println!("speed against serde_json (target 2x): {}", summary(&each_kind!(spacing)))
            }
            "surrounded" => println!(
                "time against the bare reply (target 1.3x): {}",
                summary(&each_kind!(surrounded))
            ),
            "loose" => println!(
                "speed against llm_json then serde_json (target 2x): {}",
                summary(&each_kind!(loose))
            ),
            "stream" => {
                let (speed, growth): (Vec<f64>, Vec<f64>) = each_kind!(stream).into_iter().unzip();
                println!("speed against jiter on each chunk (target 100x): {}", summary(&speed));
                println!("time for ten times the size (target 12x): {}", summary(&growth));
            }
            "verbatim" => verbatim(),
            "hostile" => hostile(),
            #[cfg(feature = "memory")]
            "memory" => println!(
                "peak less the value, in replies (target 3x): {}",
                summary(&each_kind!(memory))
            ),
            _ => panic!("no part is called {part}"),
        }
    }
}

/// Many different small replies, so that no parser is helped by the processor learning one.
fn replies<R: Reply>(size: usize, layout: Layout) -> Vec<String> {
    (0..(50_000 / size).max(1)).map(|seed| reply::<R>(size, layout, seed as u64)).collect()
}

fn ours<R: Reply>(reply: &str) {
    black_box(typed_llm::parse::<R>(reply).expect("the reply is valid"));
}

fn clean<R: Reply>() -> Vec<[f64; 3]> {
    let mut ratios = Vec::new();
    for (name, size) in SIZES {
        print!("{:8}{name:>6}", R::KIND);
        for (pretty, shuffled) in [(false, false), (false, true), (true, false), (true, true)] {
            let replies = replies::<R>(size, Layout { pretty, shuffled });
            assert!(
                typed_llm::parse::<R>(&replies[0]).ok() == serde_json::from_str(&replies[0]).ok()
            );
            let values: Vec<R> =
                replies.iter().flat_map(|reply| serde_json::from_str(reply)).collect();
            let turn = RefCell::new(values.iter().cycle());
            let [allocating, ours, serde, sonic] = race([
                (&|_| drop(black_box(turn.borrow_mut().next().cloned())), &replies),
                (&ours::<R>, &replies),
                (&|reply| drop(black_box(serde_json::from_str::<R>(reply))), &replies),
                (&|reply| drop(black_box(sonic_rs::from_str::<R>(reply))), &replies),
            ]);
            let layout = format!(
                "{}{}",
                if pretty { "pretty" } else { "compact" },
                if shuffled { ", shuffled" } else { "" }
            );
            print!(" | {layout} {:>7} {:.2}x {:.2}x", show(ours), serde / ours, sonic / ours);
            ratios.push([serde / ours, sonic / ours, allocating / ours]);
        }
        println!();
    }
    ratios
}

/// Clean JSON as other printers lay it out.
fn spacing<R: Reply>() -> Vec<f64> {
    let styles = [("one line", "", ""), ("4 spaces", "\n", "    "), ("tabs, CRLF", "\r\n", "\t")];
    let mut ratios = Vec::new();
    for (name, size) in [SIZES[1], SIZES[2]] {
        print!("{:8}{name:>6}", R::KIND);
        for (style, line_break, indent) in styles {
            let pretty = replies::<R>(size, Layout { pretty: true, shuffled: false });
            let replies: Vec<_> =
                pretty.iter().map(|json| respace(json, line_break, indent)).collect();
            let [ours, serde] = race([
                (&ours::<R>, &replies),
                (&|reply| drop(black_box(serde_json::from_str::<R>(reply))), &replies),
            ]);
            print!(" | {style} {:>7} {:.2}x", show(ours), serde / ours);
            ratios.push(serde / ours);
        }
        println!();
    }
    ratios
}

fn surrounded<R: Reply>() -> Vec<f64> {
    let ratios = SIZES.map(|(name, size)| {
        let bare = replies::<R>(size, PLAIN);
        let around = |before: &str, after: &str| -> Vec<String> {
            bare.iter().map(|reply| format!("{before}{reply}{after}")).collect()
        };
        let (fenced, prose) = (
            around("```json\n", "\n```"),
            around("Sure! Here is the data that you asked for:\n\n", ""),
        );
        let [bare, fenced, prose] =
            race([(&ours::<R>, &bare), (&ours::<R>, &fenced), (&ours::<R>, &prose)]);
        println!(
            "{:8}{name:>6}  fenced {:.2}x  after prose {:.2}x",
            R::KIND,
            fenced / bare,
            prose / bare
        );
        [fenced / bare, prose / bare]
    });
    ratios.concat()
}

fn loose<R: Reply>() -> Vec<f64> {
    let peer = |reply: &str| {
        serde_json::from_str::<R>(&llm_json::repair_json(reply, &Default::default()).ok()?).ok()
    };
    let ratios = SIZES.map(|(name, size)| {
        let clean = replies::<R>(size, PLAIN);
        let replies: Vec<String> = clean.iter().map(|reply| loosen(reply)).collect();
        let expected = serde_json::from_str::<R>(&clean[0]).ok();
        assert!(typed_llm::parse::<R>(&replies[0]).ok() == expected);
        let remark =
            if peer(&replies[0]) == expected { "" } else { "  (the peer's value is wrong)" };
        let [ours, peer] =
            race([(&ours::<R>, &replies), (&|reply| drop(black_box(peer(reply))), &replies)]);
        println!(
            "{:8}{name:>6}  {:>8} against {:>8}  {:.2}x{remark}",
            R::KIND,
            show(ours),
            show(peer),
            peer / ours
        );
        peer / ours
    });
    ratios.into()
}

/// The ends of chunks of four bytes, or a little more where a character needs it.
fn chunk_ends(reply: &str) -> impl Iterator<Item = usize> {
    let next = |&end: &usize| {
        (end < reply.len()).then(|| {
            (end + 4..reply.len()).find(|&at| reply.is_char_boundary(at)).unwrap_or(reply.len())
        })
    };
    std::iter::successors(next(&0), next)
}

fn streamed<R: Reply>(reply: &str) {
    let (mut stream, mut start) = (StreamParser::<R>::new(), 0);
    for end in chunk_ends(reply) {
        stream
            .push(&reply[std::mem::replace(&mut start, end)..end])
            .expect("the reply is within the limits");
        black_box(stream.partial());
    }
    black_box(stream.finish().expect("the reply is valid"));
}

fn stream<R: Reply>() -> Vec<(f64, f64)> {
    let reparse = |reply: &str| {
        for end in chunk_ends(reply) {
            drop(black_box(JsonValue::parse_with_config(
                &reply.as_bytes()[..end],
                false,
                PartialMode::TrailingStrings,
            )));
        }
    };
    let (usual, large) = (replies::<R>(50_000, PLAIN), replies::<R>(500_000, PLAIN));
    let [ours, peer] = race([(&streamed::<R>, &usual), (&reparse, &usual)]);
    let [small, large] = race([(&streamed::<R>, &usual), (&streamed::<R>, &large)]);
    println!(
        "{:8} {} against {}  {:.0}x; 500 KB takes {:.1}x",
        R::KIND,
        show(ours),
        show(peer),
        peer / ours,
        large / small
    );
    vec![(peer / ours, large / small)]
}

#[derive(LlmOutput)]
struct Mentions {
    #[expect(dead_code, reason = "only the time counts")]
    #[llm(each(verbatim))]
    names: Vec<String>,
}

fn verbatim() {
    for size in [1_000_000, 10_000_000] {
        let source: String = (0..size / 20)
            .map(|index| format!("Item {index:07} 在仓库。"))
            .take(size / 24)
            .collect();
        let reply = |word: &str| {
            let names: Vec<String> = (0..100)
                .map(|index| format!("{word} {:07}", index * 7919 % 100 * (size / 2400)))
                .collect();
            [serde_json::json!({"names": names}).to_string()]
        };
        let parse = |reply: &str| {
            drop(black_box(
                Parser::new().source(&source).parse::<Mentions>(reply).expect("all are there"),
            ))
        };
        let [exact, respelled] = race([(&parse, &reply("Item")), (&parse, &reply("ITEM"))]);
        println!(
            "100 values in {} MB: {} as spelt, {} in another case",
            size / 1_000_000,
            show(exact),
            show(respelled)
        );
    }
}

fn hostile() {
    let parse = |reply: &str| drop(black_box(typed_llm::parse::<Invoice>(reply)));
    for piece in ["{", "[", "\"", "`", "{\"number\": 1} ", "{“", "{/*", "[1] ", "1e999999999"] {
        let [small, large] = [1 << 20, 10 << 20].map(|size| [piece.repeat(size / piece.len())]);
        let [small, large] = race([(&parse, &small), (&parse, &large)]);
        println!("1 MB of {piece:?}: {}; 10 MB takes {:.1}x", show(small), large / small);
    }
}

#[cfg(feature = "memory")]
fn memory<R: Reply>() -> Vec<f64> {
    let clean = reply::<R>(5_000_000, PLAIN, 0);
    let ratios = [("clean", &clean), ("loose", &loosen(&clean))].map(|(name, reply)| {
        ALLOCATOR.reset_peak_usage();
        let before = ALLOCATOR.current_usage();
        let value = typed_llm::parse::<R>(reply).expect("the reply is valid");
        let (peak, size) = (ALLOCATOR.peak_usage() - before, ALLOCATOR.current_usage() - before);
        drop(value);
        let ratio = (reply.len() + peak - size) as f64 / reply.len() as f64;
        println!(
            "{:8} 5 MB {name}: the value and {ratio:.2} replies, the reply itself included",
            R::KIND
        );
        ratio
    });
    ratios.into()
}
