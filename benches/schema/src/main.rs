//! Times schemas: of derived types beside schemars, and run-time ones beside jsonschema.

mod derived;
mod dynamic;
mod generate;
mod timing;
mod types;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, case] = &arguments[..]
        && flag == derived::FIRST_USE
    {
        return derived::first_use(case);
    }
    let parts: [(&str, fn()); 3] =
        [("derived", derived::run), ("import", dynamic::import), ("reply", dynamic::reply)];
    for (name, run) in parts {
        if arguments.is_empty() || arguments.iter().any(|argument| argument == name) {
            run();
        }
    }
}
