% A broker. Each field of the profile is a predicate: BUY's COMPANY is buy_company(?C).

% The tables of these names stand in for the two sensors until a host program binds them.
sensor customer(name: symbol, password: symbol) given name, password.
sensor quote(company: symbol, price: number) given company.
input account(number: symbol, owner: symbol, balance: number).
effector placeOrder(account, company, shares, price).

loggedOn(?Name) <- logon_name(?Name) and logon_password(?Password) and customer(?Name, ?Password).
say(greet, concat("Hello, ", ?Name, "!")) <- loggedOn(?Name).
say(warning, "That name and password do not match.") <- logon_name(?) and logon_password(?) and naf loggedOn(?).

price_info_price(?Price) <- price_info_company(?Company) and quote(?Company, ?Price).
refuse("That company is not listed.") <- price_info and price_info_company(?Company) and naf quote(?Company, ?).

% Defaults. Whatever the user says overrides them.
<logonAccount> buy_account(?Account) <- logon_account(?Account).
<quotedPrice> buy_price(?Price) <- buy_company(?Company) and price_info_company(?Company) and price_info_price(?Price).

funds(?Balance) <- loggedOn(?Name) and buy_account(?Account) and account(?Account, ?Name, ?Balance).

refuse("You are not logged on.") <- buy and naf loggedOn(?).
refuse("That account is not yours.") <- buy and loggedOn(?) and naf funds(?).
refuse("That company is not listed.") <- buy and buy_company(?Company) and naf quote(?Company, ?).
refuse(concat("That costs ", ?Shares * ?Price, ", and the account holds ", ?Balance, ".")) <-
    buy and buy_quantity(?Shares) and buy_price(?Price) and funds(?Balance) and ?Shares * ?Price > ?Balance.

placeOrder(?Account, ?Company, ?Shares, ?Price) <-
    buy and buy_account(?Account) and buy_company(?Company) and buy_quantity(?Shares) and buy_price(?Price).

% A rationale may show prices and the user's own balance, but no row of the other tables.
disclose(quote).
disclose(funds).
disclose(loggedOn).
