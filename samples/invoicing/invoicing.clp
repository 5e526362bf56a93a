% Invoices for an office supplier, to the cent. The orders and the rates are made up.
%
%   courteous run invoicing.clp --facts order.csv --facts line.csv --facts taxRate.csv --show invoice --format csv

input order(order: symbol, customer: string, account, country, placed: date).
input line(order: symbol, line: number, item, category, quantity: number, unitPrice: number).
input taxRate(country, category, percent: number).

% Each line gets one discount, in percent.
<list> discount(?Order, ?Line, 0) <- line(?Order, ?Line, ?, ?, ?, ?).
<trade> discount(?Order, ?Line, 7.5) <- line(?Order, ?Line, ?, ?, ?, ?) and order(?Order, ?, trade, ?, ?).
<bulk> discount(?Order, ?Line, 12.5) <- line(?Order, ?Line, ?, ?, ?Quantity, ?) and ?Quantity >= 50.
<sale> discount(?Order, ?Line, 15) <-
    line(?Order, ?Line, ?, ?, ?, ?)
    and order(?Order, ?, ?, ?, ?Placed)
    and ?Placed >= 2027-01-15
    and ?Placed <= 2027-01-31.
<agreed> discount(?Order, ?Line, 0) <- line(?Order, ?Line, ?, book, ?, ?).  % books have a fixed price

mutex discount(?Order, ?Line, ?Percent) and discount(?Order, ?Line, ?Other).
priority agreed > sale > bulk > trade > list.

% A line is rounded once.
lineNet(?Order, ?Line, ?Category, ?Net) <-
    line(?Order, ?Line, ?, ?Category, ?Quantity, ?Price)
    and discount(?Order, ?Line, ?Percent)
    and ?Net = round(?Quantity * ?Price * (100 - ?Percent) / 100, 2).

% Tax is rounded once for each category of an order, not for each line.
tax(?Order, ?Category, ?Tax) <-
    order(?Order, ?, ?, ?Country, ?)
    and line(?Order, ?, ?, ?Category, ?, ?)
    and taxRate(?Country, ?Category, ?Percent)
    and ?Tax = round(sum(?Net for lineNet(?Order, ?, ?Category, ?Net)) * ?Percent / 100, 2).

% An order with no lines, or with one that has no tax rate, gets no invoice, rather than one that is too low.
onHold(?Order) <- order(?Order, ?, ?, ?, ?) and naf line(?Order, ?, ?, ?, ?, ?).
onHold(?Order) <-
    order(?Order, ?, ?, ?Country, ?) and line(?Order, ?, ?, ?Category, ?, ?) and naf taxRate(?Country, ?Category, ?).

<standard> due(?Order, ?Due) <- order(?Order, ?, ?, ?, ?Placed) and ?Due = addDays(?Placed, 14).
<onTerms> due(?Order, ?Due) <- order(?Order, ?, trade, ?, ?Placed) and ?Due = addMonths(?Placed, 1).

mutex due(?Order, ?Due) and due(?Order, ?Other).
priority onTerms > standard.

invoice(?Order, ?Customer, ?Net, ?Tax, ?Total, ?Due) <-
    order(?Order, ?Customer, ?, ?, ?)
    and naf onHold(?Order)
    and due(?Order, ?Due)
    and ?Net = sum(?Amount for lineNet(?Order, ?, ?, ?Amount))
    and ?Tax = sum(?Part for tax(?Order, ?, ?Part))
    and ?Total = ?Net + ?Tax.
