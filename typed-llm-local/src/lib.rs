//! The embedded language model of typed-llm.
