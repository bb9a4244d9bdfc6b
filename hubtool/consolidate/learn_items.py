from hubtool.kinds.item.learn import learn_items

__all__ = ["learn_items"]
