use typed_llm::tool;

#[tool]
fn generic<T: ToString>(value: T) -> String {
    value.to_string()
}

#[tool]
fn anonymous(value: impl ToString) -> String {
    value.to_string()
}

#[tool]
fn pattern((x, y): (u8, u8)) -> u8 {
    x + y
}

#[tool]
fn changes(text: &mut String) {
    text.clear();
}

#[tool]
unsafe fn risky() {}

#[tool]
fn 加糖() {}

#[tool(rename = "add sugar")]
fn spaced() {}

#[tool(descripton = "Stirs.")]
fn stir() {}

#[tool]
fn constrained(#[llm(rang = 1..=3)] spoons: u8) -> u8 {
    spoons
}

fn main() {}
