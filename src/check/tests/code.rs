use super::{assert_each, guides};
use crate::check::{CodeFile, Finding, Palette, Syntax, check_code};

const RULES: &str = "# Marke\n\n- `--navy`: #1a2744\n- `--gold`: #c9a962\n- Gray 500: #6b7280\n\n\
    Aus Tailwind nur `zinc`.\n\n## Schrift\n\n- Font: DM Sans\n- Fallback: Georgia, serif\n";

fn check(files: &[(&str, &str)]) -> Vec<Finding> {
    check_against(("marke.md", RULES), files)
}

fn check_against(rules: (&str, &str), files: &[(&str, &str)]) -> Vec<Finding> {
    let files = files.iter().map(|(name, text)| CodeFile {
        name: (*name).into(),
        syntax: Syntax::of(name).unwrap(),
        text: (*text).into(),
    });
    let palette = Palette::new(guides(&[rules]));
    check_code(&palette, &files.collect::<Vec<_>>())
}

/// A case is an extension, a space and the code.
fn values(case: &&str) -> String {
    let findings = check(&[case.split_once(' ').unwrap()]);
    let values: Vec<String> = findings.into_iter().map(|finding| finding.value).collect();
    values.join(" | ")
}

#[test]
fn a_colour_is_found_in_every_spelling_and_language() {
    let cases = [
        (
            "css a:hover{color:#abc;border:1px solid RGB(1 2 3 / 50%)}",
            "#abc | RGB(1 2 3 / 50%)",
        ),
        (
            "css a { color: oklch(70% 0.2 30); fill: hsl(10deg 50% 50%) }",
            "oklch(70% 0.2 30) | hsl(10deg 50% 50%)",
        ),
        (
            "css a { background: linear-gradient(\n  tomato,\n  #123 50%\n); COLOR : Red }",
            "tomato | #123 | Red",
        ),
        (
            "css a { background: url(\"data:image/svg+xml,%3Csvg fill='%23f00'/%3E\") }",
            "%23f00",
        ),
        (
            "css a { background: url(//cdn.test/a.png) #abc; color: var(--x, #def) }",
            "#abc | #def",
        ),
        (
            "scss $map: (danger: #abc); $b: teal; a { @include tint(#123); &-#{$x} { top: 0 } }",
            "#abc | teal | #123",
        ),
        (
            "html <p>Don't</p><p style=\"color: red\" bgcolor=#abc><font color=\"teal\">",
            "red | #abc | teal",
        ),
        (
            "html <meta name=\"theme-color\" content=\"#123456\"><style>a{fill:#123}</style>",
            "#123456 | #123",
        ),
        (
            "svg <path fill=\"#123\" stroke='red'/><stop stop-color=\"#abc\"/>",
            "#123 | red | #abc",
        ),
        (
            "tsx <a style={{ color: on ? 'red' : '#abc', borderColor: \"blue\" }} />",
            "red | #abc | blue",
        ),
        (
            "tsx <a className=\"placeholder:text-[#123] shadow-[0_0_2px_rgba(9,9,9,.5)] bg-[red]\" />",
            "#123 | rgba(9,9,9,.5) | red",
        ),
        (
            "ts const all = ['#123456', \"#f00\", `1px solid #abc`]; el.style.color = 'red'",
            "#123456 | #f00 | #abc | red",
        ),
        (
            "js const A = styled.a`\n  color: red;\n  top: ${a}px;\n  fill: rgba(1, 2, 3, ${b});\n`",
            "red | rgba(1, 2, 3, ${b})",
        ),
        (
            "vue <a :style=\"{ color: '#abc' }\"/><style lang=\"scss\">a { color: red }</style>",
            "#abc | red",
        ),
        (
            "svelte <a style:color=\"red\" class:bg-red-500={on}>{#each all as one}{/each}</a>",
            "red | bg-red-500",
        ),
        (
            "astro ---\nconst tint = '#abc'\n---\n<a style=\"\n  color: teal\n\">",
            "#abc | teal",
        ),
        (
            "php <?php $color = '#123'; $all = ['a' => '#1a2942']; ?><a style=\"color:#abc\">",
            "#123 | #1a2942 | #abc",
        ),
        (
            "jsx <pre className={`a ${on ? `bg-[#123]` : ''}`}>a { color: #abc; }</pre>",
            "#123",
        ),
        (
            "php <?php $all = ['color' => '#123', 'href' => '#abc123'];",
            "#123",
        ),
        (
            "js el.setAttribute('fill', '#369'); theme({ colors: { info: '#147' } })",
            "#369 | #147",
        ),
        ("scss @mixin a($b: #abc) { top: 0 }", "#abc"),
        ("html <p>Don't</p><a style='color:#abc'>", "#abc"),
        ("astro a { color: #abc; }", "#abc"),
        ("js a = 'linear-gradient(#123, #000)'", "#123"),
        ("js a = { colors: {\n info: '#147' } }", "#147"),
        ("js a = '#333'", "#333"),
        ("js a = 'b=%22%23123456%22'", "%23123456"),
        ("js a = 'b=%27%23123456%27'", "%23123456"),
        ("js border = '1px #123'", "#123"),
        ("js border = 'solid #123'", "#123"),
        ("js a = '0 0 2px rgb(1 2 3)'", "rgb(1 2 3)"),
        ("js href='a' + f('#123456')", "#123456"),
        ("js href = a\nf('#123456')", "#123456"),
    ];
    assert_each(&cases, values);
}

#[test]
fn the_palette_and_black_and_white_are_allowed_in_every_spelling() {
    let allowed = "css a { a: #1A274480; b: rgba(26,39,68,.5); c: hsl(221, 45%, 18%); \
        d: oklch(0.28 0.06 265); e: #FFF; color: black; fill: transparent; stroke: currentColor }";
    assert_eq!(values(&allowed), "");
}

#[test]
fn what_only_looks_like_a_fault_is_no_finding() {
    let cases = [
        "css /* color: #abc; var(--no) */ a { top: 0 } /* #123456",
        "scss // color: #abc\na { top: 0; // red #123456\n @extend #add; color: map.get($all, red) }",
        "css #add, a:hover #fade > #b2b, [href='#abc'] { fill: url(#fade); content: '#123456' }",
        "css a { mask-image: linear-gradient(#f00, red); -webkit-mask: url(\"a:b,<a fill='%23f00'/>\") }",
        "css a { color: #abc; /* design-mcp-ignore */ }",
        "css .red, .text-red-500 { animation: tomato 1s; background: url(img/red.png); grid-area: navy }",
        "html <!-- <a style=\"color:#abc\"> --><a href=\"#add\" data-bs-target=\"#c0ffee\">&#123; &#x1a2942;</a>",
        "html <p>Fixes #123, #123456 and (#1a2942). Color: red. <code>color: #abc;</code> rgb(1, 2, 3)</p>",
        "svg <mask id=\"a\"><rect fill=\"#f00\"/></mask><use xlink:href=\"#abc123\" fill=\"url('#abc')\"/>",
        "ts class A { #add = 1; #fade() { const color = this.#add; return #add in this } }",
        "ts $('#add'); document.querySelector(\"#abc123\"); const a = '#facade', b = 'see #123456', c = '#404'",
        "ts const url = 'https://a.test/#abc123'; // '#123456'\nconst issue = '#123456'; /* 'bg-red-500' */",
        "tsx <Badge color=\"red\" style={{ background: navy }} placeholder=\"#123456\">{/* #abc */}text-red-500</Badge>",
        "tsx const rows = [{ color: 'red', label: 'Navy' }]; fill(rgb(0.2, 0.3, 0.4))",
        "tsx <a className=\"[mask-image:linear-gradient(#f00,#00f)] text-gray-500 bg-zinc-100 bg-brand-500\" />",
        "ts type A = { fontFamily: string; fill: 'red' | 'teal' }; go('#b2b'); b = { background: 'Navy veteran' }",
        "html <a data-modal=\"#abc123\" aria-controls=\"#abc123\">",
        "astro <style define:vars={{ size }}>@property --z{inherits:true} a{top:var(--size) var(--z)}</style>",
        "vue <template #add><a :fill=\"red\"/></template>",
        "php <?php\n# $color = '#abc';\n// $color = '#abc';\n$anchor = '#add'; ?>",
        "html <p>var(--no)</p><a href=\"w-[1]#abc\">",
        "ts a = 'Background: red'; b = 'see, #facade or, #123'; ORDER_ID = '#abc123'",
        "js a(); //'#123456'\nb// '#123456'",
        "scss :root { --#{$name}: 0 } a { top: var(--any) }",
        "js e.style.setProperty(`--${name}`, 1); f('var(--any)')",
        "css @theme {} a { font: var(--default-font-family); font-family: Bold }",
    ];
    assert_each(&cases.map(|case| (case, "")), values);
}

#[test]
fn stock_colours_variables_and_fonts_must_be_named() {
    let cases = [
        (
            "html <a class=\"md:hover:bg-red-500/50 border-t-gray-400 text-sm\">",
            "bg-red-500 | border-t-gray-400",
        ),
        (
            "css a { @apply text-sky-50; color: var(--color-red-500) }",
            "text-sky-50 | --color-red-500",
        ),
        (
            "css @theme { --color-red-500: #1a2744 } a { @apply bg-red-500; top: var(--radius-md) }",
            "",
        ),
        (
            "css a { --own: 0; a: var(--own); b: var(--navy); c: var(--no, 0); d: var( --radius-md ) }",
            "--radius-md",
        ),
        (
            "css a { a: var(--tw-ring-color); b: var(--wp--preset--a); c: var(--radix-a) }",
            "",
        ),
        (
            "js e.style.setProperty('--x', 1); set(`--s-${n}`); f('var(--x) var(--s-1) var(--t-${n}) var(--y)')",
            "--y",
        ),
        (
            "css a { font-family: Arial, 'DM Sans'; font: 700 1rem/1.5 \"Open Sans\", serif }",
            "Arial | Open Sans",
        ),
        (
            "css a { --font-body: 'Lato', serif; --font-size: large; font-family: 'dm sans', Arial }",
            "Lato",
        ),
        (
            "css a { font-family: system-ui, Arial; font-family: var(--f, a); font-family: Georgia; font: inherit }",
            "",
        ),
        (
            "css @font-face { font-family: Lato } a { font-family: 'Font Awesome 6 Free' }",
            "",
        ),
        (
            "tsx <a style={{ fontFamily: 'Lato' }} className=\"font-['Open_Sans'] font-[600]\" b={{ fontFamily: body }} />",
            "Lato | Open_Sans",
        ),
        ("html <p style=top:var(--no)>", "--no"),
        ("svg <text font-family=\"Lato\">a</text>", "Lato"),
    ];
    assert_each(&cases, values);
    assert_eq!(
        check(&[("a.css", "a{top:var(--x)}"), ("b.css", ":root{--x:0}")]),
        []
    );
}

#[test]
fn a_rule_needs_the_contrast_of_its_text_size() {
    const LOW: &str = "#c9a962 on #ffffff";
    const MEDIUM: &str = "#6b7280 on #1a2744";
    let cases = [
        ("css a { color: #c9a962; background: white }", LOW),
        (
            "scss $w: #fff; a { color: var(--gold); b { color: #000 } background-color: $w !important }",
            LOW,
        ),
        (
            "html <a style=\"color:#c9a962;background:#fff\"><b style=\"color:#c9a962\"><i style=\"background:#fff\">",
            LOW,
        ),
        (
            "tsx <a style={{ color: '#c9a962', background: '#fff', fontSize: 40 }} />",
            LOW,
        ),
        (
            "css a { color: #6b7280; background: #1a2744; font-size: 19px }",
            MEDIUM,
        ),
        (
            "css a { color: #6b7280; background: #1a2744; font-size: 19px; font-weight: 700 }",
            "",
        ),
        (
            "css a { color: #6b7280; background: #1a2744; font-size: 1.5rem }",
            "",
        ),
        (
            "css a { color: #c9a962; background: #ffffff80 } b { color: #c9a962 } i { background: #fff }",
            "",
        ),
        ("css h1 { color: #6b7280; background: #1a2744 }", ""),
        ("css a { --color: #c9a962; background: #fff }", ""),
        ("css a:disabled { color: #c9a962; background: #fff }", ""),
        (
            "css .dark { --gold: #000 } a { color: var(--gold); background: #fff }",
            "",
        ),
    ];
    assert_each(&cases, values);
}

#[test]
fn what_is_a_finding_depends_on_the_rules() {
    let cases = [
        (["md - Navy: #1a2744", "font-family: Lato"], ""),
        (["md - Font: Lato", "color: #abc"], ""),
        ([r#"json {"navy": "navy"}"#, "top: var(--color-navy)"], ""),
        (
            [r#"json {"--gap": "1px"}"#, "top: var(--gpa)"],
            "--gpa is not defined. The nearest is --gap, in a.json:1.",
        ),
        (
            ["md - Navy: #1a2744", "color: #1a2745"],
            "#1a2745 is not in the palette: likely a slip for #1a2744 (Navy).",
        ),
        (
            ["md - Sand: #f5f5f5", "color: #efefef"],
            "#efefef is not in the palette. The nearest is #f5f5f5 (Sand).",
        ),
    ];
    assert_each(&cases, |[rules, css]| {
        let (extension, text) = rules.split_once(' ').unwrap();
        let findings = check_against((&format!("a.{extension}"), text), &[("a.css", css)]);
        findings.iter().map(Finding::message).collect()
    });
}

#[test]
fn a_text_without_a_name_is_css_unless_it_has_markup_or_script() {
    assert_eq!(Syntax::guess("a { top: 0 }"), Syntax::Stylesheet);
    assert_eq!(Syntax::guess("a = { top: 0 }"), Syntax::Mixed);
}

#[test]
fn a_finding_has_its_place_and_the_nearest_allowed_value() {
    let text = "\u{feff}a{top:var(--nvay)}\r\n/* grün */ a{color:#1A2942}\rb{color:#e0b040}";
    let findings = check(&[("a.css", text)]);
    let described = findings
        .iter()
        .map(|it| format!("{}:{} {}", it.line, it.column, it.message()));
    assert_eq!(
        described.collect::<Vec<_>>(),
        [
            "1:11 --nvay is not defined. The nearest is --navy, in marke.md:3.",
            "2:20 #1A2942 is not in the palette: likely a slip for #1a2744 (--navy).",
            "3:9 #e0b040 is not in the palette. The nearest is #c9a962 (--gold).",
        ]
    );
}
