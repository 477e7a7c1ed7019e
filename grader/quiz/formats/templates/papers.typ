// The layout of papers and of their key. What is printed is appended to this, as calls.

#set text(size: 10.5pt)
#set table(stroke: .4pt + luma(110), align: center + horizon, inset: (x: 8pt, y: 5pt))

#let quiet(body) = text(size: 9pt, fill: luma(70), body)

// A picture, made smaller if it would take more than a third of the page.
#let plot(name) = box(context {
  let size = measure(image(name))
  image(name, width: size.width * calc.min(1, 15cm / size.width, 10cm / size.height))
})

// A displayed formula, made smaller if it would run off the page.
#let fitted(formula) = layout(room => {
  let width = measure(formula).width
  if width <= room.width { return formula }
  scale(room.width / width * 100%, reflow: true, box(width: width, formula))
})

// Kept on one page, unless no page could hold it. Measuring doubles the work of laying out.
#let together(body, tall: false) = {
  if not tall { return block(breakable: false, width: 100%, body) }
  layout(page => block(
    breakable: measure(body, width: page.width).height > page.height, width: 100%, body,
  ))
}

#let part(prompt, instruction, column, room, choices, boxes: 1, across: 1, width: 3.4cm) = {
  block(width: 100%, prompt)
  if choices.len() > 0 {
    enum(numbering: n => strong(numbering("(A)", n)), body-indent: .7em, spacing: .8em, ..choices)
  }
  v(room)
  block(above: .7em, breakable: false, grid(
    columns: (1fr, auto), column-gutter: .7em,
    grid.cell(align: right + horizon, quiet(instruction)),
    if boxes == 0 { quiet[Answer sheet: #strong(column)] } else {
      grid(
        columns: (calc.min(width, 13cm / across),) * across, rows: .9cm, stroke: .7pt, inset: 2pt,
        ..range(boxes).map(n => quiet(if boxes == 1 { column } else [#column.#(n + 1)])),
      )
    },
  ))
}

// The stem stays on one page with its first part.
#let question(number, points, code, stem, first, tall: false, ..later) = {
  together(tall: tall, {
    block(width: 100%, stroke: (top: .4pt), inset: (top: .7em))[
      *Question #number* #h(.5em) #quiet(points) #h(1fr) #quiet(code)
    ]
    stem
    first
  })
  later.pos().map(together.with(tall: tall)).join()
}

// Each paper begins on an odd page, so that two never share a sheet when printed on both sides.
#let paper(title, instructions, code, name, student, ..questions) = {
  pagebreak(weak: true, to: "odd")
  set page(
    margin: (x: 2cm, y: 2.1cm),
    header: quiet[#name #h(1fr) Paper #raw(code)],
    footer: align(center, quiet(context counter(page).display())),
  )
  counter(page).update(1)
  let rule = box(width: 1fr, line(length: 100%, stroke: .4pt))
  let blank(words) = if words == "" { rule } else { strong(words) }
  text(size: 16pt, strong(title))
  grid(
    columns: (3fr, 2fr, auto), column-gutter: 1.5em, inset: (y: 6pt),
    [Name: #blank(name)], [Id: #blank(student)], [Paper: #strong(raw(code))],
  )
  instructions
  questions.pos().join()
}

#let key(title, ..papers) = {
  set page(margin: 1.8cm, header: quiet[Key. Do not hand out.])
  text(size: 16pt, strong[#title: key])
  for (code, who, answers) in papers.pos() {
    block(breakable: false, width: 100%, stroke: (top: .4pt), inset: (top: .6em), {
      [#strong(raw(code)) #h(1em) #who]
      let cells = answers.map(((column, answer, within)) => [
        #box(width: 2em, quiet(column)) #strong(answer) #quiet(within)
      ])
      block(above: .8em, grid(columns: (1fr,) * 5, row-gutter: .7em, ..cells))
    })
  }
}
