// An answer sheet. Every position comes from scanning/layout.py, in millimetres.

#let at(x, y, body) = place(top + left, dx: x * 1mm, dy: y * 1mm, body)

#let answer-box(width, height, radius, ring, outline, centres, writing, captions) = {
  at(0, 0, rect(width: width * 1mm, height: height * 1mm, stroke: outline * 1mm))
  for (x, y) in centres {
    at(x - radius, y - radius, circle(radius: radius * 1mm, stroke: ring * 1mm))
  }
  for (x, y, across, down) in writing {
    at(x, y, rect(width: across * 1mm, height: down * 1mm, stroke: outline * 1mm))
  }
  for (words, x, y) in captions {
    at(x - 10, y - 2, box(width: 20mm, height: 4mm, align(center + horizon, text(8pt, words))))
  }
}

// Each page has a leaf of its own, so that nothing shows through it from the back.
#let answer-sheet(width, height, side, title, name, student, code, which, codes, boxes) = {
  pagebreak(weak: true, to: "odd")
  set page(margin: 0pt, header: none, footer: none)
  let between(y, body) = at(side + 5, y, box(
    width: (width - 2 * side - 10) * 1mm, height: (side + 1) * 1mm, inset: (y: 1mm), clip: true,
    body,
  ))
  let rule = box(width: 1fr, line(length: 100%, stroke: .4pt))
  let blank(words) = if words == "" { rule } else { strong(words) }
  place(center + horizon, box(width: width * 1mm, height: height * 1mm, {
    for (x, y, svg) in codes { at(x, y, image(bytes(svg), format: "svg", width: side * 1mm)) }
    between(0)[
      *Answer sheet*, #which #h(1fr) Paper #raw(code) \
      #box(width: 100%, height: 1em, inset: (top: .2em), clip: true, baseline: .2em, title)
      #grid(columns: (3fr, 2fr), column-gutter: 1em, [Name: #blank(name)], [Id: #blank(student)])
    ]
    between(height - side, text(9pt)[
      *Only this sheet is marked.* Fill bubbles in completely, with a dark pen or pencil. Write each
      number in its boxes, one digit or decimal point in each, and fill in the bubble for it below
      (• is the point). For a negative number, also fill in "minus". To change an answer, erase it
      well or cross it out.
    ])
    for (x, y, label, drawing) in boxes {
      at(x, y, box(width: 0pt, height: 0pt, drawing))
      at(x + 1.4, y + 1.4, text(9pt, strong(label)))
    }
  }))
}
