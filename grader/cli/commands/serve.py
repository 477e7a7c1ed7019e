"""`numgrade serve`."""

import click


@click.command("serve")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), help="[default: 8642, if free]")
@click.option("--no-browser", is_flag=True, help="Print the link, but do not open it.")
@click.option("--url", metavar="URL", help="The https:// address of a proxy, for other markers.")
@click.option(
    "--unconfined",
    is_flag=True,
    help="Run students' code with your own rights, where the system cannot confine it.",
)
def command(port: int | None, no_browser: bool, url: str | None, unconfined: bool) -> None:
    """Mark by hand, settle doubts and look at copies, in your browser.

    Only this computer can reach the pages, and only by the link that is printed.
    """
    from ...course import Course
    from ...web.server import open_in_browser, serve

    course = Course.find()

    def announce(link: str) -> None:
        click.echo(f"Open {link}\nKeep the link to yourself. Ctrl+C stops the server.")
        if not no_browser:
            open_in_browser(course, link)

    serve(course, announce, port, url, unconfined)
