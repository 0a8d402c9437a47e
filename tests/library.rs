//! The public API, from another crate as its users have it.

use ll2ptx::{Options, Severity, Source, compile};

const KERNEL: &str = r#"
declare void @store(ptr, i16)
define void @fill(ptr %out, i16 %value) {
  call void @store(ptr %out, i16 %value)
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{ptr @fill, !"kernel", i32 1, !"reqntidx", i32 32, !"maxnregs", i32 40}
"#;

const HELPER: &str = "define void @store(ptr %out, i16 %value) {\n  store i16 %value, ptr %out\n  ret void\n}";

fn sources() -> [Source; 2] {
    [Source::new("kernel.ll", KERNEL), Source::new("helper.ll", HELPER)]
}

#[test]
fn describes_kernels_and_returns_warnings() {
    let output = compile(&sources(), &Options::default()).unwrap();
    assert!(!output.ptx.contains(".extern"), "{}", output.ptx);
    let [kernel] = &output.kernels[..] else { panic!("{:?}", output.kernels) };
    let layout: Vec<_> = kernel.parameters.iter().map(|parameter| (parameter.size, parameter.align)).collect();
    assert_eq!(
        (&*kernel.name, &layout[..], kernel.required_threads),
        ("fill", &[(8, 8), (2, 2)][..], Some([32, 1, 1]))
    );
    let warnings: Vec<_> =
        output.warnings.iter().map(|warning| (warning.severity, warning.function.as_deref())).collect();
    assert_eq!(warnings, [(Severity::Warning, Some("fill"))]);
}

#[test]
fn errors_have_their_place() {
    let failure = compile(&[Source::new("bad.ll", "\n  nonsense\n")], &Options::default()).unwrap_err();
    let position = failure.diagnostics[0].position.as_ref().unwrap();
    assert_eq!((&*position.file, position.line, position.column), ("bad.ll", 2, 3));
    assert!(compile(&[], &Options::default()).is_err());
}

/// LLVM's own upgrade would crash here.
#[test]
fn malformed_annotations_are_errors_in_other_programs_too() {
    let source = Source::new("kernel.ll", KERNEL.replace(", i32 40", ""));
    let failure = compile(&[source], &Options::default()).unwrap_err();
    assert!(failure.to_string().contains("has no value"), "{failure}");
}

#[test]
fn threads_do_not_disturb_each_other() {
    let ptx_for = |sm: u32| {
        let mut options = Options::default();
        options.cpu = Some(format!("sm_{sm}"));
        options.optimize = true;
        compile(&sources(), &options).unwrap().ptx
    };
    let sms = [52, 70, 80, 90].repeat(4);
    let threads: Vec<_> = sms.iter().map(|&sm| std::thread::spawn(move || ptx_for(sm))).collect();
    for (thread, sm) in threads.into_iter().zip(sms) {
        assert_eq!(thread.join().unwrap(), ptx_for(sm));
    }
}
