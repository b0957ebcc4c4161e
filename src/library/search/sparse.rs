//! An array that takes memory and time only near the elements that are written.
//!
//! The binary is optimised for size, so the loops of a search say themselves what to inline.

const BITS: usize = u64::BITS as usize;
const CHUNK: usize = 1024;

pub struct SparseArray<T>(Vec<Option<Box<Chunk<T>>>>);

struct Chunk<T> {
    /// One bit for each element that was written.
    written: [u64; CHUNK / BITS],
    elements: [T; CHUNK],
}

impl<T: Copy + Default> SparseArray<T> {
    pub fn new(len: usize) -> Self {
        Self((0..len.div_ceil(CHUNK)).map(|_| None).collect())
    }

    pub fn get(&self, index: usize) -> T {
        let chunk = self.0[index / CHUNK].as_ref();
        chunk.map_or(T::default(), |chunk| chunk.elements[index % CHUNK])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        let chunk: &mut Chunk<T> = match &mut self.0[index / CHUNK] {
            Some(chunk) => chunk,
            missing => missing.insert(Chunk::new()),
        };
        let at = index % CHUNK;
        chunk.written[at / BITS] |= 1 << (at % BITS);
        &mut chunk.elements[at]
    }

    /// Visits the elements that were written, in order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, T)) {
        for (number, chunk) in self.0.iter().enumerate() {
            let Some(chunk) = chunk else { continue };
            for (word, mut bits) in chunk.written.iter().copied().enumerate() {
                while bits != 0 {
                    let at = word * BITS + bits.trailing_zeros() as usize;
                    visit(number * CHUNK + at, chunk.elements[at]);
                    bits &= bits - 1;
                }
            }
        }
    }
}

impl<T: Copy + Default> Chunk<T> {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self {
            written: [0; CHUNK / BITS],
            elements: [T::default(); CHUNK],
        })
    }
}
