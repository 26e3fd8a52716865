package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/wallet"
)

func (a *API) getWallet(c *gin.Context) error {
	balance, err := wallet.Balance(a.read(c), caller(c))
	return answer(c, http.StatusOK, gin.H{"balance": balance, "currency": a.Shop.Currency}, err)
}

func listWalletEntries(c *gin.Context, q *gorm.DB, page database.Page) (database.List[wallet.Entry], error) {
	return wallet.Entries(q, caller(c), page)
}

func (a *API) requireTransfers(*gin.Context) error {
	if !a.WalletTransfers {
		return fault.New(fault.TransfersDisabled, "This shop does not allow transfers between wallets.")
	}
	return nil
}

func transfer(c *gin.Context, tx database.Tx) (any, once.Layer, error) {
	var body struct {
		To     string `json:"to_customer_id"`
		Amount int64  `json:"amount"`
	}
	if err := httpkit.Decode(c, &body); err != nil {
		return nil, "", err
	}
	var wrong fault.Fields
	to := httpkit.UUID(&wrong, "to_customer_id", body.To)
	if err := wrong.Err(); err != nil {
		return nil, "", err
	}
	moved, err := wallet.Transfer(tx, caller(c), to, body.Amount)
	return moved, "", err
}

func creditWallet(c *gin.Context, tx database.Tx) (any, once.Layer, error) {
	var body struct {
		Amount    int64  `json:"amount"`
		Reference string `json:"reference"`
	}
	if err := httpkit.Decode(c, &body); err != nil {
		return nil, "", err
	}
	credit, first, err := wallet.Credit(tx, httpkit.ID(c), body.Reference, body.Amount)
	if first {
		return credit, "", err
	}
	return credit, once.BusinessKey, err
}
