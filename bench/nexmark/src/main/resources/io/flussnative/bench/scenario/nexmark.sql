-- Nexmark's queries from q3 on, over the views person, auction and bid. Flink cannot run q6.
-- "needs" lists the stored fields beyond those of the watermark. "compares" lists the result's
-- columns that do not depend on the order of ties, and "sums" the one whose total is certain.

-- q3: who sells in one category in three states
-- needs: auction.id auction.seller auction.category person.id person.name person.city person.state
SELECT p.name, p.city, p.state, a.id
FROM auction a JOIN person p ON a.seller = p.id
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');

-- q4: the average winning price in each category
-- needs: auction.id auction.category auction.expires bid.auction bid.price
SELECT category, AVG(winning) AS average
FROM (
    SELECT a.category, MAX(b.price) AS winning
    FROM auction a JOIN bid b ON a.id = b.auction
    WHERE b.`dateTime` BETWEEN a.`dateTime` AND a.expires
    GROUP BY a.id, a.category)
GROUP BY category;

-- q5: the auctions with the most bids in each sliding window
-- needs: bid.auction
WITH counts AS (
    SELECT auction, COUNT(*) AS bids, window_start AS opens, window_end AS closes
    FROM TABLE(HOP(TABLE bid, DESCRIPTOR(`dateTime`), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
    GROUP BY auction, window_start, window_end)
SELECT c.auction, c.bids
FROM counts c
JOIN (SELECT MAX(bids) AS most, opens, closes FROM counts GROUP BY opens, closes) top
ON c.opens = top.opens AND c.closes = top.closes AND c.bids >= top.most;

-- q7: the highest bids of each period
-- needs: bid.auction bid.bidder bid.price bid.extra
SELECT b.auction, b.price, b.bidder, b.`dateTime`, b.extra
FROM bid b
JOIN (
    SELECT MAX(price) AS highest, window_end AS closes
    FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND))
    GROUP BY window_start, window_end) top
ON b.price = top.highest
WHERE b.`dateTime` BETWEEN top.closes - INTERVAL '10' SECOND AND top.closes;

-- q8: people who open an auction in the period in which they join
-- needs: person.id person.name auction.seller
SELECT p.id, p.name, p.opens
FROM (
    SELECT id, name, window_start AS opens, window_end AS closes
    FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND))
    GROUP BY id, name, window_start, window_end) p
JOIN (
    SELECT seller, window_start AS opens, window_end AS closes
    FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(`dateTime`), INTERVAL '10' SECOND))
    GROUP BY seller, window_start, window_end) a
ON p.id = a.seller AND p.opens = a.opens AND p.closes = a.closes;

-- q9: the winning bid of each auction
-- needs: auction.* bid.auction bid.bidder bid.price bid.extra
-- compares: id itemName description initialBid reserve expires seller category extra price bidTime
SELECT id, itemName, description, initialBid, reserve, `dateTime`, expires, seller, category, extra,
    auction, bidder, price, bidTime, bidExtra
FROM (
    SELECT a.*, b.auction, b.bidder, b.price, b.`dateTime` AS bidTime, b.extra AS bidExtra,
        ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.`dateTime`) AS place
    FROM auction a JOIN bid b ON a.id = b.auction
    WHERE b.`dateTime` BETWEEN a.`dateTime` AND a.expires)
WHERE place <= 1;

-- q10: every bid, to files by day and minute
-- needs: bid.auction bid.bidder bid.price bid.extra
-- writes: auction BIGINT, bidder BIGINT, price BIGINT, `dateTime` TIMESTAMP(3), extra STRING, dt STRING, hm STRING
SELECT auction, bidder, price, `dateTime`, extra,
    DATE_FORMAT(`dateTime`, 'yyyy-MM-dd'), DATE_FORMAT(`dateTime`, 'HH:mm')
FROM bid;

-- q11: the bids in each session of a bidder
-- needs: bid.bidder
SELECT bidder, COUNT(*) AS bids,
    SESSION_START(`dateTime`, INTERVAL '10' SECOND) AS opens,
    SESSION_END(`dateTime`, INTERVAL '10' SECOND) AS closes
FROM bid
GROUP BY bidder, SESSION(`dateTime`, INTERVAL '10' SECOND);

-- q12: the bids of each bidder in windows of processing time
-- needs: bid.bidder
-- sums: bids
WITH arrived AS (SELECT bidder, PROCTIME() AS arrival FROM bid)
SELECT bidder, COUNT(*) AS bids, window_start, window_end
FROM TABLE(TUMBLE(TABLE arrived, DESCRIPTOR(arrival), INTERVAL '10' SECOND))
GROUP BY bidder, window_start, window_end;

-- q13: each bid with a value from a side input
-- needs: bid.auction bid.bidder bid.price
SELECT b.auction, b.bidder, b.price, b.`dateTime`, s.`value`
FROM (SELECT *, PROCTIME() AS arrival FROM bid) b
JOIN side_input FOR SYSTEM_TIME AS OF b.arrival s ON MOD(b.auction, 10000) = s.key;

-- q14: expressions, a filter and a function of the user
-- needs: bid.auction bid.bidder bid.price bid.extra
SELECT auction, bidder, 0.908 * price AS euros,
    CASE
        WHEN HOUR(`dateTime`) BETWEEN 8 AND 18 THEN 'dayTime'
        WHEN HOUR(`dateTime`) <= 6 OR HOUR(`dateTime`) >= 20 THEN 'nightTime'
        ELSE 'otherTime'
    END AS timeOfDay,
    `dateTime`, extra, count_char(extra, 'c') AS cs
FROM bid
WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;

-- q15: distinct bidders and auctions per day, in three ranges of price
-- needs: bid.auction bid.bidder bid.price
SELECT DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS `day`,
    COUNT(*),
    COUNT(*) FILTER (WHERE price < 10000),
    COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000),
    COUNT(*) FILTER (WHERE price >= 1000000),
    COUNT(DISTINCT bidder),
    COUNT(DISTINCT bidder) FILTER (WHERE price < 10000),
    COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000),
    COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000),
    COUNT(DISTINCT auction),
    COUNT(DISTINCT auction) FILTER (WHERE price < 10000),
    COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000),
    COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000)
FROM bid
GROUP BY DATE_FORMAT(`dateTime`, 'yyyy-MM-dd');

-- q16: the same for each channel
-- needs: bid.auction bid.bidder bid.price bid.channel
SELECT channel, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS `day`,
    MAX(DATE_FORMAT(`dateTime`, 'HH:mm')),
    COUNT(*),
    COUNT(*) FILTER (WHERE price < 10000),
    COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000),
    COUNT(*) FILTER (WHERE price >= 1000000),
    COUNT(DISTINCT bidder),
    COUNT(DISTINCT bidder) FILTER (WHERE price < 10000),
    COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000),
    COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000),
    COUNT(DISTINCT auction),
    COUNT(DISTINCT auction) FILTER (WHERE price < 10000),
    COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000),
    COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000)
FROM bid
GROUP BY channel, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd');

-- q17: counts and prices for each auction and day
-- needs: bid.auction bid.price
SELECT auction, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') AS `day`,
    COUNT(*),
    COUNT(*) FILTER (WHERE price < 10000),
    COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000),
    COUNT(*) FILTER (WHERE price >= 1000000),
    MIN(price), MAX(price), AVG(price), SUM(price)
FROM bid
GROUP BY auction, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd');

-- q18: the last bid of each bidder on each auction
-- needs: bid.*
-- compares: auction bidder dateTime
SELECT auction, bidder, price, channel, url, `dateTime`, extra
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY `dateTime` DESC) AS place
    FROM bid)
WHERE place <= 1;

-- q19: the ten highest bids of each auction
-- needs: bid.*
-- compares: auction price place
SELECT *
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC) AS place FROM bid)
WHERE place <= 10;

-- q20: the bids of one category, each with its auction
-- needs: auction.* bid.*
SELECT b.*, a.itemName, a.description, a.initialBid, a.reserve, a.`dateTime` AS opened, a.expires,
    a.seller, a.category, a.extra AS auctionExtra
FROM bid b JOIN auction a ON b.auction = a.id
WHERE a.category = 10;

-- q21: each bid with the id of its channel
-- needs: bid.auction bid.bidder bid.price bid.channel bid.url
SELECT auction, bidder, price, channel,
    CASE LOWER(channel)
        WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
        ELSE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2)
    END AS channelId
FROM bid
WHERE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) IS NOT NULL
    OR LOWER(channel) IN ('apple', 'google', 'facebook', 'baidu');

-- q22: the folders in each bid's URL
-- needs: bid.auction bid.bidder bid.price bid.channel bid.url
SELECT auction, bidder, price, channel,
    SPLIT_INDEX(url, '/', 3), SPLIT_INDEX(url, '/', 4), SPLIT_INDEX(url, '/', 5)
FROM bid;
