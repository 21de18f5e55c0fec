//! A typed state graph.
