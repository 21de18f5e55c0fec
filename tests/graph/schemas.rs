//! Input, output and private state, defaults and reducers.

use std::sync::atomic::{AtomicUsize, Ordering};

use typed_llm_graph::{END, Event, Graph, START, State};

use crate::{Log, Paths, events};

#[derive(Debug, PartialEq, State)]
struct Foo {
    foo: i64,
}

#[derive(Debug, PartialEq, State)]
struct Baz {
    baz: i64,
}

#[tokio::test]
async fn private_state_passes_between_nodes_and_shows_only_on_request() {
    async fn first(state: Foo) -> anyhow::Result<Baz> {
        Ok(Baz { baz: state.foo + 1 })
    }
    let graph = Graph::<Foo>::new()
        .node("first", first)
        .node("second", |state: Baz| Foo { foo: state.baz + 1 })
        .path(&[START, "first", "second", END])
        .compile()
        .unwrap();

    assert_eq!(tokio::spawn(graph.invoke(Foo { foo: 1 })).await.unwrap().unwrap(), Foo { foo: 3 });

    let shown = format!("{:?}", events(&graph, Foo { foo: 1 }).await);
    assert_eq!(
        shown,
        r#"[Node { name: "first", step: 1, writes: {} }, Node { name: "second", step: 2, writes: {"foo": 3} }, Done(Foo { foo: 3 })]"#
    );
    for revealing in [graph.reveal::<Baz>(), graph.reveal_all()] {
        let Event::Node { writes, .. } = &events(&revealing, Foo { foo: 1 }).await[0] else {
            panic!("a node's event comes first")
        };
        assert_eq!(writes.view(), Some(Baz { baz: 2 }));
        assert_eq!(writes.get::<i64>("baz"), Some(&2));
        assert_eq!(writes.get::<u8>("baz"), None);
    }
}

#[derive(Debug, PartialEq, State)]
struct Overall {
    question: String,
    #[state(default)]
    answer: String,
    #[state(default)]
    notes: String,
}

#[derive(State)]
struct Question {
    question: String,
}

#[derive(State)]
struct Thought {
    answer: String,
    notes: String,
}

#[derive(Debug, PartialEq, State)]
struct Answer {
    answer: String,
}

fn thinking<I: State, O: State>() -> typed_llm_graph::CompiledGraph<I, O> {
    Graph::<Overall, I, O>::new()
        .node("think", |_: Question| Thought { answer: "bye".into(), notes: "terse".into() })
        .node("answer", |state: Overall| Answer { answer: format!("{} now", state.answer) })
        .path(&[START, "think", "answer", END])
        .compile()
        .unwrap()
}

#[tokio::test]
async fn without_input_and_output_types_every_overall_field_goes_out() {
    let all = thinking::<Overall, Overall>().invoke_json(r#"{"question": "hi"}"#).await.unwrap();
    assert_eq!(
        all,
        Overall { question: "hi".into(), answer: "bye now".into(), notes: "terse".into() }
    );
}

#[tokio::test]
async fn input_and_output_types_narrow_both_ends() {
    let graph = thinking::<Question, Answer>();
    let answer = graph.invoke(Question { question: "hi".into() }).await.unwrap();
    assert_eq!(answer, Answer { answer: "bye now".into() });

    let error = graph.invoke_json(r#"{"question": "hi", "notes": "x"}"#).await.unwrap_err();
    assert_eq!(error.to_string(), "invalid input:\n- notes: not a field of the input");
}

#[tokio::test]
async fn defaults_and_options_can_be_read_before_any_write() {
    #[derive(Debug, PartialEq, State)]
    struct Settings {
        #[state(default = 3)]
        tries: u8,
        r#type: Option<String>,
        #[state(default)]
        ratio: f64,
    }
    #[derive(State)]
    struct Tries {
        tries: u8,
    }
    let graph = Graph::<Settings, ()>::new()
        .node("more", |state: Tries| Tries { tries: state.tries + 1 })
        .path(&[START, "more", END]);
    let settings = graph.compile().unwrap().invoke(()).await.unwrap();
    assert_eq!(settings, Settings { tries: 4, r#type: None, ratio: 0.0 });
}

#[tokio::test]
async fn reducers_of_both_forms_merge_writes_from_any_view() {
    fn join(all: &mut String, more: String) {
        *all = format!("{all}+{more}");
    }
    #[derive(Debug, PartialEq, State)]
    struct Totals {
        #[state(reduce = Ord::min)]
        least: u32,
        #[state(reduce = std::ops::Add::add, default = 100)]
        sum: u32,
        #[state(reduce = join)]
        text: String,
    }
    #[derive(State)]
    struct Plain {
        least: u32,
        sum: u32,
        text: String,
    }
    let write = |n: u32| move |()| Plain { least: n, sum: n, text: n.to_string() };
    let graph = Graph::<Totals, ()>::new().node("a", write(5)).node("b", write(7));
    let totals = graph.path(&[START, "a", "b", END]).compile().unwrap().invoke(()).await.unwrap();
    assert_eq!(totals, Totals { least: 5, sum: 112, text: "5+7".into() });
}

#[tokio::test]
async fn a_node_can_leave_fields_unchanged() {
    #[derive(State)]
    struct Patch {
        #[state(keep_if_none)]
        foo: Option<i64>,
    }
    let graph = Graph::<Foo>::new()
        .node("clamp", |state: Foo| Patch { foo: (state.foo > 10).then_some(10) })
        .node("floor", |state: Foo| (state.foo < 0).then_some(Foo { foo: 0 }))
        .node("watch", |_: Foo| ())
        .path(&[START, "clamp", "floor", "watch", END])
        .compile()
        .unwrap();
    for (input, output) in [(5, 5), (50, 10), (-5, 0)] {
        assert_eq!(graph.invoke(Foo { foo: input }).await.unwrap().foo, output);
    }
}

#[tokio::test]
async fn a_field_is_copied_only_for_a_node_that_reads_it() {
    static COPIES: AtomicUsize = AtomicUsize::new(0);
    struct Heavy;
    impl Clone for Heavy {
        fn clone(&self) -> Self {
            COPIES.fetch_add(1, Ordering::SeqCst);
            Self
        }
    }
    #[derive(State)]
    struct Cargo<T> {
        load: T,
        foo: i64,
    }
    let graph = Graph::<Cargo<Heavy>>::new()
        .node("light", |state: Foo| Foo { foo: state.foo + 1 })
        .node("heavy", |_: Cargo<Heavy>| ())
        .path(&[START, "light", "heavy", END])
        .compile()
        .unwrap();
    assert_eq!(graph.invoke(Cargo { load: Heavy, foo: 1 }).await.unwrap().foo, 2);
    assert_eq!(COPIES.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn async_closures_use_what_they_capture() {
    let (one, two) = ("one".to_owned(), "two".to_owned());
    let graph = Graph::<Log, ()>::new()
        .node("one", async move |()| Log { log: vec![one.clone()] })
        .node("two", move |()| async move { Ok::<_, String>(Log { log: vec![two] }) })
        .path(&[START, "one", "two", END])
        .compile()
        .unwrap();
    for _ in 0..2 {
        assert_eq!(graph.invoke(()).await.unwrap().log, ["one", "two"]);
    }
}

#[allow(dead_code)]
mod with_a_shadowed_prelude {
    use typed_llm_graph as renamed;

    struct Some;
    struct Vec;
    type Result = ();

    #[derive(renamed::State)]
    #[state(crate = renamed)]
    pub struct Odd {
        #[state(default)]
        pub reader: u8,
        pub writes: Option<u8>,
        hook: fn(&str) -> &str,
    }
}
