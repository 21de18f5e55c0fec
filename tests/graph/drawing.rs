//! Mermaid output.

use typed_llm_graph::{END, Graph, START, State};

use crate::{Log, Paths, noting};

#[test]
fn nodes_show_what_they_read_and_write() {
    #[derive(State)]
    struct Words {
        all_words: Vec<String>,
    }
    let graph = Graph::<Log, Words>::new()
        .fan_out(
            "each word",
            |state: Words| state.all_words,
            |word: String| Log { log: vec![word] },
        )
        .edge(START, "each word")
        .conditional_edge("each word", |_: Log| END, ["each word", END]);
    assert_eq!(
        graph.compile().unwrap().mermaid(),
        r#"flowchart TD
    n0(["<b>START</b><br>input: all_words"])
    n1(["<b>END</b><br>output: log"])
    n2[["<b>each word</b><br>reads: all_words<br>each item writes: log"]]
    n0 --> n2
    n2 -.->|"by: log"| n2
    n2 -.->|"by: log"| n1
"#
    );
}

#[test]
fn any_name_stays_text() {
    let name = "\"]\n<img src=x> _a_ `b` #1; 中 direction LR";
    let drawing = noting(&[name]).path(&[START, name, END]).compile().unwrap().mermaid();
    assert_eq!(
        drawing.lines().nth(3).unwrap().trim(),
        "n2[\"<b>#34;#93;#32;#60;img#32;src#61;x#62;#32;#95;a#95;#32;#96;b#96;#32;#35;1#59;#32;中#32;\
         direction#32;LR</b><br>writes: log\"]"
    );
}
