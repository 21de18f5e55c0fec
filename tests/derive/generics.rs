use std::collections::HashMap;
use std::hash::Hash;
use std::marker::PhantomData;

use typed_llm::LlmOutput;

use crate::{clean, faults};

#[derive(Debug, PartialEq)]
struct NotAnOutput;

#[test]
fn type_and_const_parameters() {
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Page<T = String, const N: usize = 2>
    where
        T: PartialEq,
    {
        #[llm(length = 1..=N)]
        items: Vec<T>,
        corner: [u8; N],
        next: Option<Box<Self>>,
    }
    let page: Page<u8, 1> = clean(r#"{"items": [1], "corner": [0]}"#);
    assert_eq!(page, Page { items: vec![1], corner: [0], next: None });
    assert_eq!(
        faults::<Page<u8, 1>>(r#"{"items": [1, 2], "corner": [0, 0]}"#),
        ["corner", "items"]
    );
    assert_eq!(clean::<Page>(r#"{"items": ["a", "b"], "corner": [0, 0]}"#).items, ["a", "b"]);
}

#[test]
fn a_parameter_that_is_not_read_needs_no_bound() {
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Tagged<T, U> {
        id: u8,
        marker: PhantomData<T>,
        #[llm(skip)]
        cache: Option<U>,
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    enum Either<T> {
        Known(u8),
        #[llm(skip)]
        #[allow(dead_code)]
        Local(T),
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    #[llm(transparent)]
    struct Id<T>(u8, PhantomData<T>);

    assert_eq!(clean::<Tagged<NotAnOutput, NotAnOutput>>(r#"{"id": 1}"#).id, 1);
    assert_eq!(clean::<Either<NotAnOutput>>(r#"{"Known": 1}"#), Either::Known(1));
    assert_eq!(clean::<Id<NotAnOutput>>("4").0, 4);
}

#[test]
fn keys_projections_and_defaults_get_their_bounds() {
    trait Task {
        type Answer;
    }
    impl Task for NotAnOutput {
        type Answer = bool;
    }
    #[derive(LlmOutput)]
    struct Report<K: Eq + Hash, V, T: Task> {
        scores: HashMap<K, V>,
        #[llm(default)]
        best: V,
        answer: T::Answer,
    }
    let report: Report<u8, f64, NotAnOutput> = clean(r#"{"scores": {"1": 0.5}, "answer": true}"#);
    assert_eq!((report.scores[&1], report.best, report.answer), (0.5, 0.0, true));
}

#[test]
fn generic_types_that_hold_each_other() {
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Tree<T> {
        value: T,
        forest: Forest<T>,
    }
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Forest<T>(Vec<Tree<T>>);
    #[derive(Debug, PartialEq, LlmOutput)]
    struct Bounded<T>(#[llm(range = 0..=9)] T);

    let tree: Tree<Bounded<u8>> = clean(r#"{"value": 1, "forest": [{"value": 2, "forest": []}]}"#);
    assert_eq!(tree.forest.0[0].value, Bounded(2));
    assert_eq!(faults::<Tree<Bounded<f64>>>(r#"{"value": 9.5, "forest": []}"#), ["value"]);
}
