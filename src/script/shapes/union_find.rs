//! Telling whether edges form a tree, or a connected graph.

/// Sets of numbers that can be joined.
#[derive(Default)]
pub struct UnionFind(foldhash::HashMap<i64, i64>);

impl UnionFind {
    /// Returns the least member of the set.
    pub fn find(&mut self, mut member: i64) -> i64 {
        while let Some(&parent) = self.0.get(&member) {
            let Some(&grandparent) = self.0.get(&parent) else { return parent };
            self.0.insert(member, grandparent);
            member = grandparent;
        }
        member
    }

    /// Joins two sets. Returns false if they were one set already.
    pub fn join(&mut self, a: i64, b: i64) -> bool {
        let a = self.find(a);
        let b = self.find(b);
        a != b && self.0.insert(a.max(b), a.min(b)).is_none()
    }
}
