//! Draws a plan as a Mermaid flowchart.

use crate::plan::{Access, ENTRY, EXIT, Plan};

pub(crate) fn draw(plan: &Plan) -> String {
    let list = |label: &str, fields: &[Access]| {
        let names: Vec<_> = fields.iter().map(|f| text(plan.channels[f.channel].name)).collect();
        (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")))
    };
    let mut lines = vec!["flowchart TD".to_owned()];
    for (id, node) in plan.nodes.iter().enumerate() {
        let (name, reads, writes, open, close) = match id {
            ENTRY => ("START".into(), "", "input", "([", "])"),
            EXIT => ("END".into(), "output", "", "([", "])"),
            _ if node.fans_out => (text(&node.name), "reads", "each item writes", "[[", "]]"),
            _ => (text(&node.name), "reads", "writes", "[", "]"),
        };
        let mut label = vec![format!("<b>{name}</b>")];
        label.extend(list(reads, &node.reads));
        label.extend(list(writes, &node.writes));
        lines.push(format!("    n{id}{open}\"{}\"{close}", label.join("<br>")));
    }
    for (from, node) in plan.nodes.iter().enumerate() {
        for edge in &node.edges {
            let arrow = match edge.router.as_ref().map(|router| list("by", &router.reads)) {
                None => "-->".into(),
                Some(None) => "-.->".into(),
                Some(Some(label)) => format!("-.->|\"{label}\"|"),
            };
            lines.extend(edge.to.iter().map(|to| format!("    n{from} {arrow} n{to}")));
        }
    }
    lines.join("\n") + "\n"
}

/// Mermaid reads Markdown, HTML, icons and formulas even within quotes, so all but letters, digits
/// and what joins two words becomes a character code.
fn text(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    let is_letter = |at: usize| characters.get(at).is_some_and(|c| c.is_alphanumeric());
    // Mermaid takes any line that holds `direction LR` for that statement.
    let joiners: &[char] = if name.contains("direction") { &['_'] } else { &['_', ' '] };
    let spell = |(at, &character): (usize, &char)| {
        let joins =
            joiners.contains(&character) && is_letter(at.wrapping_sub(1)) && is_letter(at + 1);
        match character {
            _ if joins || character.is_alphanumeric() => character.to_string(),
            _ if character.is_control() => "#32;".to_owned(),
            _ => format!("#{};", u32::from(character)),
        }
    };
    characters.iter().enumerate().map(spell).collect()
}
