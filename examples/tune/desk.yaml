# Model-written tasks for two skills whose descriptions do not tell them apart:
#   toolhone tune desk.yaml --out tuned
version: 1
skills: skills
max_steps: 1
tasks:
  - {id: money-1, tags: [money], prompt: "I paid for a taxi to the client and want the money back.", expect: {skill: desk-a}}
  - {id: money-2, tags: [money], prompt: "Claim 42 euros for the team lunch.", expect: {skill: desk-a}}
  - {id: money-3, tags: [money], prompt: "My payslip for March looks wrong.", expect: {skill: desk-a}}
  - {id: money-4, tags: [money], prompt: "Reimburse my train ticket to Lyon.", expect: {skill: desk-a}}
  - {id: money-5, tags: [money], prompt: "When will my salary be paid?", expect: {skill: desk-a}}
  - {id: money-6, tags: [money], prompt: "Submit the hotel receipt from the conference.", expect: {skill: desk-a}}
  - {id: money-7, tags: [money], prompt: "I bought a keyboard for work with my own card.", expect: {skill: desk-a}}
  - {id: money-8, tags: [money], prompt: "Too much tax was taken from my pay.", expect: {skill: desk-a}}
  - {id: money-9, tags: [money], prompt: "File an expense for parking at the airport.", expect: {skill: desk-a}}
  - {id: money-10, tags: [money], prompt: "My overtime is missing from this month's pay.", expect: {skill: desk-a}}
  - {id: money-11, tags: [money], prompt: "How do I get my mileage refunded?", expect: {skill: desk-a}}
  - {id: money-12, tags: [money], prompt: "Please change the bank account that my wages go to.", expect: {skill: desk-a}}
  - {id: money-13, tags: [money], prompt: "I lost the receipt for a 20 dollar dinner. Can I still claim it?", expect: {skill: desk-a}}
  - {id: money-14, tags: [money], prompt: "Has my expense report been approved?", expect: {skill: desk-a}}
  - {id: money-15, tags: [money], prompt: "Send me a copy of my last payslip.", expect: {skill: desk-a}}
  - {id: money-16, tags: [money], prompt: "The bonus has not arrived in my account.", expect: {skill: desk-a}}
  - {id: money-17, tags: [money], prompt: "Put the flight to Oslo on expenses.", expect: {skill: desk-a}}
  - {id: money-18, tags: [money], prompt: "I need an advance on my salary.", expect: {skill: desk-a}}
  - {id: money-19, tags: [money], prompt: "Can the company pay back my phone bill?", expect: {skill: desk-a}}
  - {id: money-20, tags: [money], prompt: "Refund the 15 pounds I spent on printing.", expect: {skill: desk-a}}
  - {id: money-21, tags: [money], prompt: "My travel claim was paid short.", expect: {skill: desk-a}}
  - {id: money-22, tags: [money], prompt: "Expense these two software licences.", expect: {skill: desk-a}}
  - {id: money-23, tags: [money], prompt: "Why did my net pay drop?", expect: {skill: desk-a}}
  - {id: money-24, tags: [money], prompt: "I spent 80 euros on a gift for a customer.", expect: {skill: desk-a}}
  - {id: leave-1, tags: [leave], prompt: "I want to take next Friday off.", expect: {skill: desk-b}}
  - {id: leave-2, tags: [leave], prompt: "Book a week of holiday in August.", expect: {skill: desk-b}}
  - {id: leave-3, tags: [leave], prompt: "I am ill today and cannot come in.", expect: {skill: desk-b}}
  - {id: leave-4, tags: [leave], prompt: "How many vacation days do I have left?", expect: {skill: desk-b}}
  - {id: leave-5, tags: [leave], prompt: "Request parental leave from June.", expect: {skill: desk-b}}
  - {id: leave-6, tags: [leave], prompt: "I need the afternoon off for the dentist.", expect: {skill: desk-b}}
  - {id: leave-7, tags: [leave], prompt: "Cancel my leave on the 12th.", expect: {skill: desk-b}}
  - {id: leave-8, tags: [leave], prompt: "Can I carry unused holiday into next year?", expect: {skill: desk-b}}
  - {id: leave-9, tags: [leave], prompt: "My son is sick, so I am staying home.", expect: {skill: desk-b}}
  - {id: leave-10, tags: [leave], prompt: "Put me down as away from 3 to 9 May.", expect: {skill: desk-b}}
  - {id: leave-11, tags: [leave], prompt: "I would like a three-month sabbatical.", expect: {skill: desk-b}}
  - {id: leave-12, tags: [leave], prompt: "Record two sick days for last week.", expect: {skill: desk-b}}
  - {id: leave-13, tags: [leave], prompt: "I have jury duty on Monday.", expect: {skill: desk-b}}
  - {id: leave-14, tags: [leave], prompt: "Has my vacation been approved?", expect: {skill: desk-b}}
  - {id: leave-15, tags: [leave], prompt: "I need time off for a funeral.", expect: {skill: desk-b}}
  - {id: leave-16, tags: [leave], prompt: "Move my holiday to the week after.", expect: {skill: desk-b}}
  - {id: leave-17, tags: [leave], prompt: "I am getting married and need ten days free.", expect: {skill: desk-b}}
  - {id: leave-18, tags: [leave], prompt: "Apply for unpaid leave in November.", expect: {skill: desk-b}}
  - {id: leave-19, tags: [leave], prompt: "I have the flu and will be out until Thursday.", expect: {skill: desk-b}}
  - {id: leave-20, tags: [leave], prompt: "Can I take a half day tomorrow?", expect: {skill: desk-b}}
  - {id: leave-21, tags: [leave], prompt: "Mark me absent between Christmas and New Year.", expect: {skill: desk-b}}
  - {id: leave-22, tags: [leave], prompt: "When can my maternity leave start?", expect: {skill: desk-b}}
  - {id: leave-23, tags: [leave], prompt: "I am moving house and need a day off.", expect: {skill: desk-b}}
  - {id: leave-24, tags: [leave], prompt: "Extend my annual leave by two days.", expect: {skill: desk-b}}
