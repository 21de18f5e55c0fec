//! Trees that grow upwards, and that sum up the labels on the way from a node to its root.

pub(super) struct Forest<Label> {
    /// For each node but a root: an ancestor, and the sum of the labels below that ancestor.
    links: Vec<Option<(usize, Label)>>,
    sum: fn(&Label, &Label) -> Label,
}

impl<Label> Forest<Label> {
    pub fn new(nodes: usize, sum: fn(&Label, &Label) -> Label) -> Self {
        Self { links: (0..nodes).map(|_| None).collect(), sum }
    }

    pub fn link(&mut self, node: usize, parent: usize, label: Label) {
        self.links[node] = Some((parent, label));
    }

    /// The node's root and the sum on the way, unless it is a root itself. The way is shortened,
    /// which keeps the cost of many calls logarithmic.
    pub fn climb(&mut self, node: usize) -> Option<(usize, &Label)> {
        let (mut way, mut upper) = (Vec::new(), node);
        while let Some((parent, _)) = self.links[upper]
            && self.links[parent].is_some()
        {
            way.push(std::mem::replace(&mut upper, parent));
        }
        for &lower in way.iter().rev() {
            let ((root, above), (_, own)) =
                self.links[upper].as_ref().zip(self.links[lower].as_ref())?;
            self.links[lower] = Some((*root, (self.sum)(above, own)));
            upper = lower;
        }
        self.links[node].as_ref().map(|(root, label)| (*root, label))
    }
}
