"""The admin site as a recovery console.

site       the admin site, whose home page is the dashboard
dashboard  what that page shows
chart      its chart's geometry
admin      the order list and an order's page
finding    search and filters, each of which an index answers
columns    what the lists of all flows show
drawing    any saga's steps and timeline
story      those of an order, and what each context holds for it
flows      the list and page that any other flow gets
returns    the list of returns, and a return's page
labels     a label's page, and its card on its order's
actions    what an operator can do to orders
forms      what those actions ask for
export     the accountant's file
setting_up the dashboard's list of what a new shop lacks
waivers    taking an item off that list
guard      checks each request's filters, and shows refusals
audits     the scheduled audit's pages
"""
