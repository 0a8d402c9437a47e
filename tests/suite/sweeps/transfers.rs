//! `memcpy`, `memmove` and `memset` at every alignment, with lengths on both sides of each way to expand them.

use anyhow::Result;
use fastrand::Rng;

use super::{Case, load_operands, run};
use crate::types::Scalar;

/// The ranges of a row lie in this many bytes, which start out random.
const AREA: usize = 384;
const LENGTHS: [u32; 8] = [0, 1, 7, 16, 31, 128, 139, 290];

/// `%a` and `%b` are the offsets of the destination and the source, and `%c` is a length.
const TRANSFERS: [&str; 4] = [
    "@llvm.memcpy(ptr ALIGN %destination, ptr ALIGN %elsewhere, i32 LENGTH, i1 false)",
    "@llvm.memmove(ptr ALIGN %destination, ptr ALIGN %source, i32 LENGTH, i1 false)",
    "@llvm.memmove(ptr ALIGN %destination, ptr align 2 %even, i32 LENGTH, i1 true)",
    "@llvm.memset(ptr ALIGN %destination, i8 %byte, i32 LENGTH, i1 false)",
];

fn case(random: &mut Rng, transfer: &str, align: u32, length: &str) -> Case {
    let loads = load_operands(&vec!["i32".into(); 3], 4);
    let transfer = transfer.replace("ALIGN", &format!("align {align}")).replace("LENGTH", length);
    let instructions = format!(
        "{loads}%contents = getelementptr i8, ptr %row, i32 16
         call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %contents, i32 {AREA}, i1 false)
         %byte = load i8, ptr %contents
         %destination = getelementptr i8, ptr %to, i32 %a
         %source = getelementptr i8, ptr %to, i32 %b
         %even = getelementptr i16, ptr %to, i32 9
         %elsewhere = getelementptr i8, ptr %contents, i32 %b
         call void {transfer}"
    );
    let mut row = |length| {
        let [to, from] = [(); 2].map(|()| align * random.u32(..5));
        let header = [to, from, length, 0].map(u32::to_le_bytes).concat();
        header.into_iter().chain(std::iter::repeat_with(|| random.u8(..)).take(AREA)).collect()
    };
    Case { instructions, rows: LENGTHS.map(&mut row).to_vec(), result: (Scalar::Int(8), AREA), expected: None }
}

pub fn sweep() -> Result<()> {
    let (mut random, mut cases) = (Rng::with_seed(0), Vec::new());
    for length in LENGTHS.iter().map(u32::to_string).chain(["%c".to_owned()]) {
        for align in [1, 2, 4, 16] {
            cases.extend(TRANSFERS.map(|transfer| case(&mut random, transfer, align, &length)));
        }
    }
    run(&cases, &[(52, 0, ""), (90, 3, "")])
}
